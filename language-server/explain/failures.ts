/** Gathers the blocks that tell of one failure, and orders the failures of all ranks. */
import { groupBy } from '../../analyzer/common/collections';
import { type Block, type Exception, type LogRecord } from './blocks';
import { diagnose, type Diagnosis } from './diagnosis';
import { hasPreamble, isFromTracing, messageOf } from './message';
import { CONSTRUCT, type Part, splitParts } from './parts';

export interface Failure extends Diagnosis {
  /** Where in the logs it starts. */
  readonly file?: string;
  readonly line: number;
  readonly rank?: number;
  /** When it was logged or, for a bare exception, the time of a record beside it. */
  readonly time?: string;
  /** The Python exception's class. */
  readonly type?: string;
  readonly message: string;
  readonly description: readonly string[];
  readonly parts: readonly Part[];
  readonly traceback: readonly string[];
}

const isError = (block: Block): block is LogRecord =>
  block.kind === 'record' && (block.level === 'error' || block.level === 'critical');

const hasFrames = ({ body }: Block): boolean => body.some((text) => /^# (\d+ )?In file /.test(text));

/** `records` are the errors that were logged on the way to the exception, or all that there is. */
function failureOf(exception: Exception | undefined, records: readonly LogRecord[], time: string | undefined): Failure {
  const main = exception ?? records.find(hasFrames) ?? records[0]!;
  const [untitled, ...parts] = splitParts(main.body);
  // `analyze_fail.ir` gives the description a title.
  const description = (parts[0]?.title === 'Caught exception' ? parts.shift() : untitled)!.lines;
  const message = messageOf(description, parts);

  // A record may hold a copy of the report, or the only construct traceback.
  const others = records.filter((record) => record !== main);
  for (const part of others.flatMap(({ body }) => splitParts(body).slice(1))) {
    if (!parts.some(({ title }) => title === part.title)) parts.push(part);
  }
  const logged = others
    .filter((record) => !hasFrames(record))
    .flatMap(({ head, body }) => head + splitParts(body)[0]!.lines.join('\n'));
  if (logged.length > 0) parts.push({ title: 'Errors logged with it', lines: logged, folded: false });

  const { file, line, rank } = records[0] ?? main;
  const type = exception?.type || undefined;
  const traceback = exception?.traceback ?? [];
  const diagnosis = diagnose(
    `${type ?? ''}: ${message}`,
    parts,
    records,
    isFromTracing(description) || parts.some(({ title }) => title === CONSTRUCT),
  );
  if (hasPreamble(description)) parts.push({ title: 'Whole message', lines: description, folded: true });
  return {
    file,
    line,
    rank,
    time: records[0]?.time ?? time,
    type,
    message,
    description,
    parts,
    traceback,
    ...diagnosis,
  };
}

function failuresIn(lane: readonly Block[]): Failure[] {
  const failures: Failure[] = [];
  let pending: LogRecord[] = [];
  let previous: LogRecord | undefined;
  for (const [i, block] of lane.entries()) {
    if (block.kind === 'record') {
      previous = block;
      if (isError(block)) pending.push(block);
      continue;
    }
    // Several processes may share the log, and an exception does not say whose it is.
    const quoting = pending.findLast((record) => block.body[0] && record.body[0]?.includes(block.body[0]));
    const { pid } = quoting ?? pending.findLast(hasFrames) ?? previous ?? {};
    const next = lane.slice(i + 1, i + 10).find((later) => later.kind === 'record');
    const failure = failureOf(
      block,
      pending.filter((record) => record.pid === pid),
      (next ?? previous ?? block).time,
    );
    pending = pending.filter((record) => record.pid !== pid);
    // Of a chain of exceptions, the one to explain is the first that is understood, or else the last.
    if (!block.isChained) failures.push(failure);
    else if (!failures.at(-1)?.cause) failures.splice(-1, 1, failure);
  }
  const unraised = [...groupBy(pending, ({ pid }) => pid).values()].map((records) =>
    failureOf(undefined, records, undefined),
  );
  return [...failures, ...unraised];
}

/** The first is the one to explain: the earliest that is not known to follow from another. */
export function orderedFailures(lanes: readonly (readonly Block[])[]): Failure[] {
  const all = lanes.flatMap(failuresIn);
  // MindSpore writes a record to the file of each level up to its own, and perhaps to the console too.
  const copies = groupBy(
    all,
    ({ time, rank, message, file, line }) => `${time ?? `${file}:${line}`} ${rank} ${message}`,
  );
  const failures = [...copies.values()].map(([first]) => first!);
  const order = (a: Failure, b: Failure) => {
    // A failure with no record beside it did not wait for anything.
    const [x = '', y = ''] = [a.time, b.time];
    return (
      Number(a.followsOn) - Number(b.followsOn) ||
      (a.file === b.file && !(x && y) ? a.line - b.line : x.localeCompare(y))
    );
  };
  return failures.sort(order);
}
