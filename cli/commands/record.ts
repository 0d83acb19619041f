/** `graphstep record`: standard output is the script's until it has ended, and so is the exit code. */
import os from 'node:os';
import { differenceOf, symptomText } from '../../analyzer/open';
import { mayRewind, type Recorder, type RecordOptions, startRecorder } from '../../analyzer/record';
import { Until, type Break } from '../../analyzer/record/until';
import { parseWatchpoint } from '../../analyzer/watch';
import { ExitCode } from '../exit-code';
import { print, warn } from '../output';
import { trace } from './trace';

export interface RecordFlags extends RecordOptions {
  readonly out?: string;
  readonly untilNan?: boolean;
  readonly until?: readonly string[];
}

const LISTED_HITS = 10;

const notice = (text: string): void => warn(`graphstep: ${text}`);

const output = (stream: 'stdout' | 'stderr', text: string): void => void process[stream].write(text);

/** The first Ctrl+C or SIGTERM is the script's to handle. A second one, or a hang-up, ends it. */
function forwardSignals(recorder: Recorder): void {
  let isFirst = true;
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP'] as const) {
    process.on(signal, () => {
      if (isFirst && signal !== 'SIGHUP') recorder.interrupt(signal);
      else void recorder.close().then(() => process.exit(128 + os.constants.signals[signal]));
      isFirst = false;
    });
  }
}

const WATCHED =
  'No result or weight held a NaN or Inf that does harm. Only the last steps were recorded, so one that an operator ' +
  'swallowed in an earlier step would not show. To test every value, add --steps all.';

const lastingSymptom = ({ rewind }: Recorder) => rewind?.unexplained.find(({ isLasting }) => isLasting);

async function runUntil(recorder: Recorder, until: Until): Promise<Break | undefined> {
  while (!recorder.ended) {
    await recorder.wait();
    for (const step of recorder.reveal()) {
      const found = recorder.run && (await until.check(recorder.run, step));
      if (found) return found;
    }
    if (lastingSymptom(recorder)) break;
  }
  return undefined;
}

async function explainBreak({ step, alerts }: Break, folder: string, wasStopped: boolean): Promise<void> {
  notice(`${wasStopped ? `Stopped after step ${step.rank.stepNumbers().at(-1)}. ` : ''}The recording is in ${folder}`);
  if (alerts.length === 0) await trace(folder, {});
  for (const { launch, alert } of alerts.slice(0, LISTED_HITS)) {
    print(`step ${step.number}, rank ${step.rank.id}: ${alert.title} at ${launch.node.name}: ${alert.detail}`);
  }
  if (alerts.length > LISTED_HITS) print(`… ${alerts.length - LISTED_HITS} more`);
}

export async function record(flags: RecordFlags): Promise<number> {
  const until = new Until(flags.untilNan ?? false, (flags.until ?? []).map(parseWatchpoint));
  const rewind = flags.untilNan === true && !flags.until && mayRewind(flags);
  // Commander gives true for a `--no-` flag that is absent, and the framework's own default should stand then.
  const options = { ...flags, rewind, memoryReuse: flags.memoryReuse ? undefined : false };
  const recorder = await startRecorder(options, { stdio: 'inherit', output, notice }, flags.out);
  const folder = recorder.folder.path;
  forwardSignals(recorder);
  const found = await runUntil(recorder, until).finally(() => recorder.close());
  const { exitCode, killed, empty, diagnosis, errorLog } = await recorder.outcome;
  const symptom = found ? undefined : lastingSymptom(recorder);
  if (symptom) {
    notice(`Stopped because ${symptomText(symptom)}.`);
    return ExitCode.findings;
  }
  const verdict = found ?? (until.isWanted && !empty ? await until.conclude(folder) : []);
  if (!Array.isArray(verdict)) {
    await explainBreak(verdict, folder, found !== undefined);
    return ExitCode.findings;
  }
  verdict.forEach(notice);
  if (recorder.rewind && exitCode === 0 && !empty && verdict.length === 0) notice(WATCHED);
  for (const text of recorder.rewind ? differenceOf(recorder.rewind) : []) notice(`Note that ${text}.`);
  if (diagnosis) notice(diagnosis);
  if (errorLog) notice(`To see the error at its line, run: graphstep explain ${errorLog}`);
  if (!empty) notice(`The recording is in ${folder}`);
  const isUntested = until.isWanted && exitCode === 0 && (empty || verdict.length > 0);
  return killed || isUntested ? ExitCode.couldNotTell : exitCode;
}
