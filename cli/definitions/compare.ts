import { type Command, InvalidArgumentError } from 'commander';
import type { EagerOptions } from '../commands/compare-eager';
import { wholeNumber } from './common';

export function tolerance(text: string): number {
  if (text.trim() === '' || !(Number(text) >= 0)) throw new InvalidArgumentError('Give a number, such as 1e-3.');
  return Number(text);
}

export function defineCompare(program: Command): void {
  program
    .command('compare')
    .description('find the first line at which two runs part, or compare checkpoints')
    .argument('<baseline>', 'the dump to compare with, or a .ckpt or .safetensors file')
    .argument('[dump]', 'the dump whose lines are reported, or such a file')
    .allowExcessArguments()
    .option('--source-root <dir>', 'where to look for sources that have moved (default: near each dump)')
    .option('--baseline-source-root <dir>', 'the same for the baseline alone, if its source is another version')
    .option('--rtol <number>', 'the relative tolerance (default: 1e-4)', tolerance)
    .option('--atol <number>', 'the absolute tolerance (default: 1e-6)', tolerance)
    .option('--step <n>', 'compare only this step (default: all, up to the first that diverges)', wholeNumber)
    .option('--all', 'list every paired value of the step, and everything unpaired')
    .option('--json', 'print JSON')
    .option('--eager', 'in place of two dumps, take a script and its arguments, and run it eagerly and compiled')
    .option('--python <program>', 'with --eager, the interpreter (default: python)')
    .option('--steps <n>', 'with --eager, how many steps to run (default: 3)', wholeNumber)
    .action(async (baseline: string, dump: string | undefined, options: EagerOptions, command: Command) => {
      if (options.eager) {
        const { compareWithEager } = await import('../commands/compare-eager');
        process.exitCode = await compareWithEager(baseline, command.args.slice(1), options);
        return;
      }
      if (dump === undefined || command.args.length > 2)
        return command.error('error: give two dumps, or --eager and a script');
      process.exitCode = await (await import('../commands/compare')).compare(baseline, dump, options);
    });
}
