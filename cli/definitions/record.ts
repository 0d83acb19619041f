import type { Command } from 'commander';

export function defineRecord(program: Command): void {
  void program;
}
