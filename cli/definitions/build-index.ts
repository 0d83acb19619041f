import type { Command } from 'commander';
import type { IndexFlags } from '../commands/build-index';
import { repeatable } from './common';

export function defineIndex(program: Command): void {
  program
    .command('index')
    .description("reduce a dump to its statistics, alone or as one of mpirun's or srun's tasks")
    .argument('<dump>', "the dump's root")
    .requiredOption('--out <dir>', 'the index, which other commands take in place of the dump')
    .option('--local', "each host has its own ranks' files under that path")
    .option(
      '--watch <watchpoint>',
      'also measure the range or change that this watchpoint needs (repeatable)',
      repeatable,
    )
    .option('--json', 'print JSON')
    .action(async (dump: string, flags: IndexFlags) => {
      process.exitCode = await (await import('../commands/build-index')).index(dump, flags);
    });
}
