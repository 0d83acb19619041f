import type { Command } from 'commander';
import type { WalkOptions } from '../commands/walk';
import type { CommonOptions } from '../open';
import type { ValueOptions } from '../value-at';
import { dumpCommand, fileAndLine, wholeNumber } from './common';

export function defineReplay(program: Command): void {
  dumpCommand(program, 'info', 'list the ranks, steps, graphs and sources of a dump').action(
    async (dump: string, options: CommonOptions) => {
      process.exitCode = await (await import('../commands/info')).info(dump, options);
    },
  );

  dumpCommand(program, 'eval', 'evaluate an expression at a line of a step')
    .argument('<expression>', 'such as "abs(h).max()"')
    .requiredOption('--at <file:line>', 'the line to stop before', fileAndLine)
    .option('--step <n>', 'the step (default: the first in which the line ran)', wholeNumber)
    .option('--rank <n>', 'the rank (default: the first)', wholeNumber)
    .option('--instance <path>', 'the cell or layer that runs the line, such as layers.2.blocks.0')
    .option('--visit <n>', 'which run of the line within the step, from 1 (default: 1)', wholeNumber)
    .action(async (dump: string, expression: string, options: ValueOptions) => {
      process.exitCode = await (await import('../commands/eval')).evaluateAt(dump, expression, options);
    });

  dumpCommand(program, 'walk', "print each line of a step's forward pass with the values it made")
    .option('--step <n>', 'the step (default: the first with a NaN or Inf, else the first)', wholeNumber)
    .option('--rank <n>', 'the rank (default: that of the NaN or Inf, else the first)', wholeNumber)
    .action(async (dump: string, options: WalkOptions) => {
      process.exitCode = await (await import('../commands/walk')).walk(dump, options);
    });

  program
    .command('dap')
    .description('serve the Debug Adapter Protocol on standard input and output')
    .option('--without-filter <ids...>', 'do not offer these exception filters')
    .action(async (flags: { withoutFilter?: string[] }) =>
      (await import('../commands/dap')).serve(flags.withoutFilter),
    );
}
