import type { Command } from 'commander';

export function defineTrace(program: Command): void {
  void program;
}
