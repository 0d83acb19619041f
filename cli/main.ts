/** The `graphstep` command. Each command's module is loaded only when it runs, which keeps start-up short. */
import v8 from 'node:v8';
import { Command, CommanderError } from 'commander';
import { UserError } from '../analyzer/common/errors';
import { version } from '../package.json';
import { defineIndex } from './definitions/build-index';
import { defineCompare } from './definitions/compare';
import { defineConsole } from './definitions/console';
import { defineLanguage } from './definitions/language';
import { defineRecord } from './definitions/record';
import { defineReplay } from './definitions/replay';
import { defineReport } from './definitions/report';
import { defineRuns } from './definitions/runs';
import { defineTrace } from './definitions/trace';
import { defineWatch } from './definitions/watch';
import { ExitCode } from './exit-code';

// Left alone, V8 lets the heap grow to four times what is live before it collects.
v8.setFlagsFromString('--heap-growing-percent=70');

const program = new Command('graphstep')
  .description('Replay a graph-mode tensor dump against its Python source.')
  .version(version)
  .exitOverride();

for (const define of [
  defineReplay,
  defineConsole,
  defineTrace,
  defineCompare,
  defineWatch,
  defineIndex,
  defineRuns,
  defineReport,
  defineRecord,
  defineLanguage,
])
  define(program);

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
