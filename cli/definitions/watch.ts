import type { Command } from 'commander';

export function defineWatch(program: Command): void {
  void program;
}
