import { InvalidArgumentError, Option, type Command } from 'commander';
import { LOG_LEVELS } from '../../analyzer/record/options';
import type { ListenOptions } from '../../analyzer/record/listener';
import type { ConfigFlags } from '../commands/config';
import type { RecordFlags } from '../commands/record';
import { repeatable, wholeNumber } from './common';

const names = (value: string, earlier: string[] = []): string[] => [...earlier, ...value.split(/\s*,\s*/)];

function port(text: string): number {
  if (wholeNumber(text) > 65535) throw new InvalidArgumentError('A port is at most 65535.');
  return Number(text);
}

const withSelection = (command: Command): Command =>
  command
    .option('--steps <list>', 'the steps to record, from 0, such as 0-3,10,500- (default: all)')
    .option('--operators <types>', 'record only these operator types, such as MatMul,Log', names)
    .option('--cells <names>', 'record only the operators of these cells, such as fc1,encoder.attention', names)
    .option('--statistics-only', 'record statistics in place of tensors (MindSpore: GPU and Ascend only)');

type TypedFlags = Omit<RecordFlags, 'module'> & { readonly module?: boolean };

/** Commander drops the `--` that comes before a command. A Python file is a script there too. */
function whatToRun(first: string, args: string[], isModule?: boolean): RecordFlags {
  if (isModule) return { module: first, args };
  const isCommand = process.argv.at(-args.length - 2) === '--' && !first.endsWith('.py');
  return isCommand ? { command: [first, ...args] } : { program: first, args };
}

export function defineRecord(program: Command): void {
  // Whatever follows the script's name is the script's.
  withSelection(program.enablePositionalOptions().command('record').passThroughOptions())
    .description('run a script unchanged and record it')
    .argument('<script>', 'the training script or, after --, any command that starts Python')
    .argument('[args...]', 'its own arguments')
    .option('-m, --module', "the script is a module's name, as for python -m")
    .option('--out <dir>', 'a new or empty folder for the recording (default: a new one in .graphstep)')
    .option('--python <program>', 'the interpreter (default: python)')
    .option('--ranks <n>', 'start this many ranks with msrun', wholeNumber)
    .option('--eager', 'compile nothing, and record each operator as it runs; the way to record PyTorch')
    .option('--feed-from <recording>', "start from that recording's weights, and train on its batches")
    .option('--mapping <file>', "JSON with the reference's name for layers that --feed-from cannot tell apart")
    .option('--until-nan', 'stop at the first NaN or Inf that does harm, and trace it')
    .option(
      '--until <watchpoint>',
      'stop at a hit, such as "tensor_too_large(max_gt=1e4)"; may be repeated',
      repeatable,
    )
    .option('--keep-steps <n>', 'keep tensors for at most this many steps, and statistics for all', wholeNumber)
    .option('--min-free-mb <n>', 'stop before the disk has less free space than this (default: 200)', wholeNumber)
    .addOption(new Option('--log-level <level>', "the framework's log level").choices(LOG_LEVELS))
    .option('--save-graphs', "keep the compiler's IR files in the recording")
    .option('--rdr', 'let the Running Data Recorder write to the recording, in versions that have it')
    .option('--no-memory-reuse', "turn off the framework's memory reuse")
    .action(async (script: string, args: string[], { module, ...flags }: TypedFlags) => {
      const { record } = await import('../commands/record');
      process.exitCode = await record({ ...flags, ...whatToRun(script, args, module) });
    });

  program
    .command('listen')
    .description('record what a TensorFlow Session sends to a grpc:// debug URL, and print that URL')
    .option('--host <address>', 'the address to listen on', '127.0.0.1')
    .option('--port <n>', 'the port, or 0 for any free one', port, 6064)
    .option('--out <dir>', 'a new or empty folder for the recording (default: a new one in .graphstep)')
    .option('--min-free-mb <n>', 'refuse runs once the disk has less free space than this (default: 200)', wholeNumber)
    .action(async (flags: ListenOptions) => (await import('../commands/listen')).listen(flags));

  withSelection(program.command('config'))
    .description('print a MindSpore dump configuration, or write the recorder, for a job that you launch yourself')
    .option('--out <dir>', 'the folder to dump to (default: dump, or recording with --recorder)')
    .option('--recorder <dir>', 'write the recorder there, and print the variables that switch it on')
    .option('--until-nan', 'with --recorder: train without a dump, and record the steps before a NaN or Inf')
    .option(
      '--min-free-mb <n>',
      'with --recorder: stop before the disk has less free space (default: 200)',
      wholeNumber,
    )
    .action(async (flags: ConfigFlags) => (await import('../commands/config')).config(flags));
}
