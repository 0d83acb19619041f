import { InvalidArgumentError, type Command } from 'commander';
import type { EvalOptions } from '../commands/eval';
import type { WalkOptions } from '../commands/walk';
import type { CommonOptions } from '../open';
import { dumpCommand, wholeNumber } from './common';

function fileAndLine(text: string): EvalOptions['at'] {
  const [, file, line] = /^(.+):(\d+)$/.exec(text) ?? [];
  if (file === undefined) throw new InvalidArgumentError('Give a file and a line, such as train.py:20.');
  return { file, line: Number(line) };
}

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
    .option('--visit <n>', 'which run of the line within the step, from 1 (default: 1)', wholeNumber)
    .action(async (dump: string, expression: string, options: EvalOptions) => {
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
    .action(async () => (await import('../commands/dap')).serve());
}
