import type { Command } from 'commander';
import type { ReportOptions } from '../commands/report';
import { repeatable } from './common';
import { tolerance } from './compare';

export function defineReport(program: Command): void {
  program
    .command('report')
    .description('write one HTML page with the environment, findings, origin trace and curves of a run')
    .argument('<dump>', 'a dump, a folder of summaries, or a parent of both')
    .argument('[file]', 'the page to write (default: graphstep-report.html)')
    .option('-o, --output <file>', 'another way to name the page')
    .option('--summary <dir>', 'where to find summaries (repeatable; default: under the dump argument)', repeatable)
    .option('--watch <watchpoint>', 'a watchpoint to test in place of the recommended set (repeatable)', repeatable)
    .option('--baseline <dump>', 'add a comparison with this dump')
    .option('--baseline-source-root <dir>', "where to look for the baseline's sources, if they are another version")
    .option('--rtol <number>', "the comparison's relative tolerance", tolerance)
    .option('--atol <number>', "the comparison's absolute tolerance", tolerance)
    .option('--source-root <dir>', 'where to look for sources that have moved (default: near the dump)')
    .option('--json', 'print JSON')
    .action(async (dump: string, file: string | undefined, options: ReportOptions) => {
      process.exitCode = await (await import('../commands/report')).report(dump, file, options);
    });
}
