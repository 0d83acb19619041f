import type { Command } from 'commander';
import type { ShellOptions } from '../shell';

export function defineConsole(program: Command): void {
  program
    .command('shell')
    .description("explore a dump with tfdbg's commands, typed or as a script on standard input")
    .argument('<dump>', "the dump's root, a rank folder, or a parent of several dumps")
    .option('--source-root <dir>', 'where to look for sources that have moved (default: near the dump)')
    .option('--python <program>', 'the interpreter that runs what-if (default: python)')
    .action(async (dump: string, options: ShellOptions) => {
      process.exitCode = await (await import('../shell')).shell(dump, options);
    });
}
