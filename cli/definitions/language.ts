import type { Command } from 'commander';

export function defineLanguage(program: Command): void {
  void program;
}
