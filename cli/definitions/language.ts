import { type Command, InvalidArgumentError, Option } from 'commander';
import { LOG_LEVELS } from '../../protocol/language';
import type { AssessOptions } from '../commands/assess';
import type { ExplainCommandOptions } from '../commands/explain';
import type { LintOptions } from '../commands/lint';

/** Logs write the levels in capitals. */
function logLevel(text: string): string {
  const level = LOG_LEVELS.find((one) => one === text.toLowerCase());
  if (!level) throw new InvalidArgumentError(`Give one of ${LOG_LEVELS.join(', ')}.`);
  return level;
}

export function defineLanguage(program: Command): void {
  program
    .command('lint')
    .description('find Python that fails, misbehaves or is slow when MindSpore compiles it')
    .argument('<paths...>', 'Python files and folders')
    .option('--mindspore <version>', "such as 2.10 (default: the project's, else the newest)")
    .addOption(new Option('--mode <mode>', 'the mode of code that sets none').choices(['graph', 'pynative']))
    .addOption(new Option('--syntax-level <level>', 'the level of code that sets none').choices(['lax', 'strict']))
    .option('--json', 'print JSON')
    .addOption(new Option('--sarif', 'print SARIF 2.1.0').conflicts('json'))
    .action(async (paths: string[], options: LintOptions) => {
      process.exitCode = await (await import('../commands/lint')).lint(paths, options);
    });

  program
    .command('assess')
    .description('list the PyTorch and TensorFlow APIs that code uses, with their MindSpore counterparts')
    .argument('<paths...>', 'Python files and folders')
    .addOption(
      new Option('--format <format>', 'what to print').choices(['markdown', 'csv', 'json']).default('markdown'),
    )
    .addOption(new Option('--json', 'the same as --format json').implies({ format: 'json' }))
    .addOption(new Option('--csv', 'the same as --format csv').implies({ format: 'csv' }).conflicts('json'))
    .action(async (paths: string[], options: AssessOptions) => {
      process.exitCode = await (await import('../commands/assess')).assessPaths(paths, options);
    });

  program
    .command('explain')
    .description("explain the first real error in MindSpore's output, and find its line")
    .argument('<logs...>', 'log files, folders with the logs of many ranks, or - for standard input')
    .option('--source-root <dir>', 'where to look for sources that have moved (default: the current folder)')
    .option('--full', "also print the folded parts, such as the framework's C++ stack")
    .addOption(
      new Option('--level <level>', 'list the records of this level and above instead')
        .choices(LOG_LEVELS)
        .argParser(logLevel),
    )
    .option('--module <names>', 'list the records of these modules instead, such as DEVICE,MD', (text) =>
      text.split(','),
    )
    .option('--json', 'print JSON')
    .action(async (paths: string[], options: ExplainCommandOptions) => {
      process.exitCode = await (await import('../commands/explain')).explainLogs(paths, options);
    });

  program
    .command('lsp')
    .description('serve the Language Server Protocol on standard input and output')
    // Editors pass these by convention, and the protocol's library reads them itself.
    .addOption(new Option('--stdio').hideHelp())
    .addOption(new Option('--clientProcessId <pid>').hideHelp())
    .action(async () => (await import('../commands/lsp')).serveStdio());
}
