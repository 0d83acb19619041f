/** Cuts a log into its records and its Python exceptions. */
import { groupBy } from '../../analyzer/common/collections';
import { LOG_LEVELS, type LogLevel } from '../../protocol/language';
import { cleanLines, type Line } from './lines';

export interface Log {
  /** Absent for a selection or a terminal's text. */
  readonly file?: string;
  readonly text: string;
}

interface Placed {
  readonly file?: string;
  readonly line: number;
  readonly rank?: number;
}

export interface LogRecord extends Placed {
  readonly kind: 'record';
  readonly level: LogLevel;
  readonly module: string;
  readonly pid: string;
  /** Sorts as text. */
  readonly time: string;
  /** What stands before the message. */
  readonly head: string;
  readonly body: string[];
}

export interface Exception extends Placed {
  readonly kind: 'exception';
  /** From the prefix of its first line. */
  readonly time?: string;
  readonly traceback: string[];
  /** Absent if the text ends within the traceback. */
  type?: string;
  readonly body: string[];
  /** It was raised while the one before was handled. */
  readonly isChained: boolean;
}

export type Block = LogRecord | Exception;

const RECORD =
  /^\[([A-Z]+)\] (\w+)\((\d*)[,:][^)]*\):(\d{4}-\d\d-\d\d-\d\d:\d\d:\d\d\.\d{3}\.\d{3}) ?(?:\[[^\]]+:\d+\] ?(?:[\w~()]+\] )?)?/;
const TRACEBACK = /^Traceback \(most recent call last\):?$/;
const RAISED = /^([A-Za-z_][\w.]*)(?:: ?(.*))?$/;
const NAMED_ERROR = /^[\w.]*(Error|Exception|Interrupt|Exit|Iteration)(: |:?$)/;
const CHAIN = /^(During handling of the above exception|The above exception was the direct cause)/;
/** A selection can start within a traceback or after its message, and pytest writes frames in its own way. */
const FRAME = /^ *File .*(, line \d+|:\d+, in )|^\S+\.py:\d+:( in |$)/;
/** What comes before the traceback of a loader, within a dataset's report. */
const NESTING = /^- Python Call Stack|PyFunc/;
const FRAMED = /^(-{52}|-{66}|# \d+ In file .*)$/;
const FOLDER_RANK = /.*(?:rank|worker|device|train_parallel)[_.-]?(\d+)/i;

function levelOf(word: string): LogLevel {
  return LOG_LEVELS.find((level) => level === word.toLowerCase()) ?? (word === 'EXCEPTION' ? 'critical' : 'info');
}

function recordOf(text: string, place: Placed): LogRecord | undefined {
  const [head, level = '', module = '', pid = '', time = ''] = RECORD.exec(text) ?? [];
  if (!head) return undefined;
  return { kind: 'record', ...place, level: levelOf(level), module, pid, time, head, body: [text.slice(head.length)] };
}

/** The exception whose traceback is still going on. Another thread's record can land within it. */
const unfinishedIn = (blocks: readonly Block[]): Exception | undefined =>
  blocks
    .slice(-4)
    .findLast((block): block is Exception => block.kind === 'exception' && !block.type && block.body.length === 0);

/** Whether a traceback that begins now is quoted by the block. */
const expectsTraceback = (block: Block | undefined): boolean =>
  block?.body.slice(-4).some((text) => NESTING.test(text)) === true;

function blocksIn(lines: readonly Line[], file: string | undefined, rank: number | undefined): Block[] {
  const blocks: Block[] = [];
  let isChained = false;
  for (const [i, { text, number: line, time: stamp }] of lines.entries()) {
    const open = blocks.at(-1);
    const begin = (traceback: string[], type?: string, body: string[] = []) => {
      blocks.push({ kind: 'exception', file, line, rank, time: stamp, traceback, type, body, isChained });
      isChained = false;
    };
    const record = recordOf(text, { file, line, rank });
    const unfinished = unfinishedIn(blocks);
    const [, type, message = ''] = RAISED.exec(text) ?? [];

    if (record) blocks.push(record);
    else if (CHAIN.test(text)) isChained = true;
    else if (TRACEBACK.test(text) && !expectsTraceback(open)) begin([]);
    else if (unfinished && type && (NAMED_ERROR.test(text) || /^\s/.test(lines[i - 1]?.text ?? ''))) {
      unfinished.type = type;
      unfinished.body.push(message);
    } else if (unfinished) unfinished.traceback.push(text);
    else if (FRAME.test(text) && !open) begin([text]);
    else if (NAMED_ERROR.test(text) && !holdsReport(open)) begin([], type, [message]);
    else if (open) open.body.push(text);
    else if (FRAMED.test(text)) begin([], '', [lines.slice(0, i).findLast((own) => own.text)?.text ?? '', text]);
  }
  return blocks;
}

/** Whether an exception that the block quotes is part of it. */
const holdsReport = (block: Block | undefined): boolean =>
  block?.kind === 'exception' && block.body.some((text) => NESTING.test(text));

/** The blocks of each rank that wrote to the log, in order. */
export function lanesOf({ file, text }: Log): Block[][] {
  const digits = FOLDER_RANK.exec(file?.split(/[\\/]/).slice(-3).join('/') ?? '')?.[1];
  const own = digits === undefined ? undefined : Number(digits);
  return [...groupBy(cleanLines(text), ({ rank }) => rank)].map(([rank, lines]) => blocksIn(lines, file, rank ?? own));
}
