/** The `graphstep` command. Each command's module is loaded only when it runs, which keeps start-up short. */
import { Command, CommanderError, InvalidArgumentError } from 'commander';
import { UserError } from '../analyzer/errors';
import { version } from '../package.json';
import type { EvalOptions } from './commands/eval';
import type { WalkOptions } from './commands/walk';
import { ExitCode } from './exit-code';
import type { CommonOptions } from './open';

function wholeNumber(text: string): number {
  if (!/^\d+$/.test(text)) throw new InvalidArgumentError('Give a whole number.');
  return Number(text);
}

function fileAndLine(text: string): EvalOptions['at'] {
  const [, file, line] = /^(.+):(\d+)$/.exec(text) ?? [];
  if (file === undefined) throw new InvalidArgumentError('Give a file and a line, such as train.py:20.');
  return { file, line: Number(line) };
}

const program = new Command('graphstep')
  .description('Replay a graph-mode tensor dump against its Python source.')
  .version(version)
  .exitOverride();

const dumpCommand = (name: string, description: string): Command =>
  program
    .command(name)
    .description(description)
    .argument('<dump>', "the dump's root, a rank folder, or a parent of several dumps")
    .option('--source-root <dir>', 'where to look for sources that have moved (default: near the dump)')
    .option('--json', 'print JSON');

dumpCommand('info', 'list the ranks, steps, graphs and sources of a dump').action(
  async (dump: string, options: CommonOptions) => {
    process.exitCode = await (await import('./commands/info')).info(dump, options);
  },
);

dumpCommand('eval', 'evaluate an expression at a line of a step')
  .argument('<expression>', 'such as "abs(h).max()"')
  .requiredOption('--at <file:line>', 'the line to stop before', fileAndLine)
  .option('--step <n>', 'the step (default: the first in which the line ran)', wholeNumber)
  .option('--rank <n>', 'the rank (default: the first)', wholeNumber)
  .option('--visit <n>', 'which run of the line within the step, from 1 (default: 1)', wholeNumber)
  .action(async (dump: string, expression: string, options: EvalOptions) => {
    process.exitCode = await (await import('./commands/eval')).evaluateAt(dump, expression, options);
  });

dumpCommand('walk', "print each line of a step's forward pass with the values it made")
  .option('--step <n>', 'the step (default: the first with a NaN or Inf, else the first)', wholeNumber)
  .option('--rank <n>', 'the rank (default: that of the NaN or Inf, else the first)', wholeNumber)
  .action(async (dump: string, options: WalkOptions) => {
    process.exitCode = await (await import('./commands/walk')).walk(dump, options);
  });

program
  .command('dap')
  .description('serve the Debug Adapter Protocol on standard input and output')
  .action(async () => (await import('./commands/dap')).serve());

// A reader such as `head` may leave before the output ends, which is no failure.
process.stdout.on('error', (error: NodeJS.ErrnoException) => {
  process.exit(error.code === 'EPIPE' ? process.exitCode : ExitCode.couldNotTell);
});

program.parseAsync().catch((error: unknown) => {
  const isUsage = error instanceof CommanderError;
  // Commander has already printed its own message, or the help.
  if (!isUsage) console.error(error instanceof UserError ? `graphstep: ${error.message}` : error);
  process.exitCode = isUsage && error.exitCode === 0 ? ExitCode.clean : ExitCode.couldNotTell;
});
