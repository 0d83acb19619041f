import { type Command, Option } from 'commander';
import type { RunsOptions } from '../commands/runs';

export function defineRuns(program: Command): void {
  program
    .command('runs')
    .description('list training runs with their settings and results, from summary and lineage files')
    .argument('[dir]', 'a run, a parent of several, or one summary or lineage file', '.')
    .option('--filter <terms>', 'only the runs that meet every term, such as "adam learning_rate<0.1"')
    .option('--sort <column>', 'sort by a column (default: run)')
    .option('--descending', 'sort from the largest down')
    .option('--diff', 'only the columns in which the runs differ')
    .option('--json', 'print JSON')
    .addOption(new Option('--csv', 'print CSV').conflicts('json'))
    .action(async (folder: string, options: RunsOptions) => {
      process.exitCode = (await import('../commands/runs')).runs(folder, options);
    });
}
