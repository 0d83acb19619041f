import { type Command, InvalidArgumentError, Option } from 'commander';
import { PRESETS } from '../../analyzer/watch/presets';
import type { CheckOptions } from '../commands/check';
import type { ExportOptions } from '../commands/export';
import { dumpCommand, fileAndLine, repeatable, wholeNumber } from './common';

function stepSpans(text: string): CheckOptions['steps'] {
  return text.split(',').map((span) => {
    const [, first, last = first] = /^\s*(\d+)(?:-(\d+))?\s*$/.exec(span) ?? [];
    if (first === undefined) throw new InvalidArgumentError('Give steps and ranges of steps, such as 0,5-9.');
    return [Number(first), Number(last)];
  });
}

const WATCH_HELP = `
A watchpoint is a name with any settings in brackets, or "recommended" for the default set:
  --watch recommended --watch 'gradient_too_large(max_gt=10, node="fc1")'

${PRESETS.map(({ name, label }) => `  ${name.padEnd(25)}${label}`).join('\n')}

Exit codes: 0 no hits, 1 hits, 2 could not tell.`;

export function defineWatch(program: Command): void {
  dumpCommand(program, 'check', 'test watchpoints on every step, and fail on a hit')
    .option('--watch <watchpoint>', 'a watchpoint to test in place of the recommended set (repeatable)', repeatable)
    .option('--steps <list>', 'the steps, such as 0,5-9 (default: all)', stepSpans)
    .option('--rank <n>', 'the rank (default: all)', wholeNumber)
    .option('--fail-on-harmless', 'also fail on a NaN or Inf that reaches no output and no weight')
    .addHelpText('after', WATCH_HELP)
    .action(async (dump: string, options: CheckOptions) => {
      process.exitCode = await (await import('../commands/check')).check(dump, options);
    });

  dumpCommand(program, 'export', 'write the graphs as a workbook, or a tensor as a NumPy file')
    .argument('<file>', 'the file to write: .xlsx for the graphs, .npy for a tensor')
    .option('--node <name>', "the tensor's node: its name, or a part that no other node has")
    .option('--slot <n>', "which of the node's outputs (default: 0)", wholeNumber)
    .addOption(new Option('--input <n>', "one of the node's inputs instead").argParser(wholeNumber).conflicts('slot'))
    .addOption(
      new Option('--at <file:line>', 'the line at which to evaluate --expression')
        .argParser(fileAndLine)
        .conflicts(['node', 'slot', 'input']),
    )
    .option('--expression <text>', 'a variable or an expression, such as "grad(h)", in place of --node')
    .option('--step <n>', 'the step (default: the first in which the node or line ran)', wholeNumber)
    .option('--rank <n>', 'the rank (default: the first)', wholeNumber)
    .option('--instance <path>', 'with --expression, the cell or layer that runs the line')
    .option('--visit <n>', 'which run of the node or line within the step, from 1 (default: 1)', wholeNumber)
    .action(async (dump: string, file: string, options: ExportOptions) => {
      process.exitCode = await (await import('../commands/export')).exportFile(dump, file, options);
    });
}
