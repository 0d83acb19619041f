import type { Command } from 'commander';
import type { CommonOptions } from '../open';
import { dumpCommand } from './common';

export function defineTrace(program: Command): void {
  dumpCommand(program, 'trace', 'find the first harmful NaN or Inf, and the line that caused it').action(
    async (dump: string, options: CommonOptions) => {
      process.exitCode = await (await import('../commands/trace')).trace(dump, options);
    },
  );
}
