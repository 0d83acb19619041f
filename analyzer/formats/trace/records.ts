/** Reads `trace/records.jsonl`, which the recorder adds to each time that the framework has compiled something. */
import fs from 'node:fs';
import path from 'node:path';
import { withFile } from '../../common/read-file';
import { ensure, once } from '../../common/collections';
import type { Span } from '../../common/span';
import type { ArrayHeaderReader } from '../common/array-header';
import type { ProblemLog } from '../common/problem-log';
import type { TracedFunction, TracedObject, TracedStatement, TraceEvent } from '../../run/trace';
import { BYTES_PER_ELEMENT, elementCount, type Reading } from '../../tensor/types';
import {
  decodeValue,
  decodeVariables,
  decodeWeights,
  type Fields,
  fieldsOf,
  listOf,
  type Referents,
  textOf,
} from './values';

export const TRACE_FOLDER = 'trace';
const RECORDS_FILE = 'records.jsonl';
const LARGEST_MIB = 500;
const ARRAY_NAME = /^\w+\.npy$/;
const ROLES = ['return', 'break', 'loop-end'] as const;
const OBJECT_ROLES = ['optimizer', 'loss'] as const;

function spanOf(value: unknown): Span {
  const numbers = listOf(value).filter((item): item is number => Number.isSafeInteger(item) && Number(item) >= 0);
  if (numbers.length !== 4) throw new Error('a span is not four whole numbers');
  const [line = 0, column = 0, endLine = 0, endColumn = 0] = numbers;
  return { line, column, endLine, endColumn };
}

function placeOf(value: unknown): TracedObject['madeAt'] {
  const { file, line } = (value ?? {}) as Fields;
  return typeof file === 'string' && Number.isSafeInteger(line) ? { file, line: Number(line) } : undefined;
}

function defined<T>(known: ReadonlyMap<unknown, T>, id: unknown): T {
  const found = known.get(id);
  if (!found) throw new Error('it names something that the trace does not define');
  return found;
}

/** An event, with the fields by which a format finds its place in a graph. */
export interface EventRecord {
  readonly event: TraceEvent;
  readonly fields: Fields;
  readonly referents?: Referents;
}

interface ObjectRecord {
  readonly line: number;
  readonly fields: Fields;
  /** The objects that were written together, and may refer to each other, end before this line. */
  readonly batch: { end: number };
}

export class TraceRecords {
  readonly functions = new Map<unknown, TracedFunction>();
  readonly events = new Map<unknown, EventRecord>();
  private readonly statements = new Map<unknown, TracedStatement>();
  /** An object is written again when it has changed. An event means the last record of it before its own. */
  private readonly objects = new Map<unknown, ObjectRecord[]>();
  private batch = { end: 0 };
  private readonly folder: string;
  private readonly file: string;
  private referents?: Referents;
  private offset = 0;
  private line = 0;
  private isBroken = false;

  constructor(
    parent: string,
    private readonly log: ProblemLog,
    private readonly readHeader: ArrayHeaderReader,
    /** For a framework whose records give weights by another key than their names. */
    private readonly weightName = (key: string): string => key,
  ) {
    this.folder = path.join(parent, TRACE_FOLDER);
    this.file = path.join(this.folder, RECORDS_FILE);
  }

  /** Takes in the whole lines written since the last scan. A bad line ends the trace, since later ones rest on it. */
  scan(visit?: (record: EventRecord) => void): void {
    if (this.isBroken || !fs.existsSync(this.file)) return;
    const read = (): true => {
      const bytes = withFile(this.file, (readRange, size) => {
        if (size > LARGEST_MIB * 2 ** 20) throw new Error(`it is larger than ${LARGEST_MIB} MiB`);
        return readRange(this.offset, size - this.offset);
      });
      const whole = bytes.subarray(0, bytes.lastIndexOf('\n') + 1);
      this.offset += whole.length;
      for (const text of new TextDecoder().decode(whole).split('\n').slice(0, -1)) this.take(text, visit);
      return true;
    };
    this.isBroken = !this.log.attempt(this.file, read);
  }

  /** An object as it was when the event of that number was written. */
  objectAt(id: unknown, event: unknown): TracedObject | undefined {
    return (this.events.get(event)?.referents ?? this.referentsAt(Infinity)).object(id);
  }

  /** Each as it was when it was first written. */
  constructed(): TracedObject[] {
    const byLine = new Map<number, Referents>();
    return [...this.objects].flatMap(([id, [first]]) => {
      const end = first?.fields.madeAt === undefined ? undefined : first.batch.end;
      return (end && ensure(byLine, end, () => this.referentsAt(end)).object(id)) || [];
    });
  }

  /** For a graph that refers to an event which the file lacks. */
  reportLoss(): void {
    if (!this.isBroken) this.log.report(this.file, 'it is absent or cut off, so lines and values are inferred');
  }

  private take(text: string, visit?: (record: EventRecord) => void): void {
    this.line++;
    try {
      const record = text.trim() ? this.add(fieldsOf(JSON.parse(text))) : undefined;
      if (record) visit?.(record);
    } catch (cause) {
      throw new Error(`line ${this.line} is not a record of a trace`, { cause });
    }
  }

  private add(fields: Fields): EventRecord | undefined {
    if ('function' in fields) {
      const lastReads = new Map(Object.entries(fieldsOf(fields.lastReads ?? {})));
      const isHidden = fields.hidden === true;
      const { name, file, span } = isHidden ? ({ ...fields, file: '', span: [0, 0, 0, 0] } as Fields) : fields;
      this.functions.set(fields.function, {
        name: textOf(name),
        file: textOf(file),
        span: spanOf(span),
        lastReads,
        isHidden,
      });
    } else if ('statement' in fields) {
      const role = ROLES.find((known) => known === fields.role);
      const { statement: number, of, span, follows } = fields;
      const place = { function: defined(this.functions, of), span: spanOf(span) };
      this.statements.set(number, { ...place, number, role, follows: follows ? listOf(follows) : undefined });
    } else if ('object' in fields) {
      if (this.batch.end !== this.line) this.batch = { end: 0 };
      this.batch.end = this.line + 1;
      ensure(this.objects, fields.object, () => []).push({ line: this.line, fields, batch: this.batch });
      this.referents = undefined;
    } else if ('event' in fields) {
      this.events.set(fields.event, { event: this.eventOf(fields), fields, referents: this.referents });
      return this.events.get(fields.event);
    }
    return undefined;
  }

  private eventOf(fields: Fields): TraceEvent {
    const { enters, ran, leaves, variables = {}, returned, globals, layer, thread, augments, before } = fields;
    const names = (key: string): string[] => listOf(fields[key] ?? []).map(textOf);
    const referents = (this.referents ??= this.referentsAt(this.line));
    return {
      enters: enters === undefined ? undefined : defined(this.functions, enters),
      ran: enters === undefined && ran !== undefined ? defined(this.statements, ran) : undefined,
      leaves: enters === undefined && ran === undefined ? defined(this.functions, leaves) : undefined,
      variables: decodeVariables(variables, referents),
      deleted: names('deleted'),
      mutates: names('mutates'),
      passes: names('passes'),
      returned: returned === undefined ? undefined : decodeValue(returned, referents),
      augments: augments === true,
      before: before === undefined ? undefined : defined(this.statements, before),
      thread: thread === undefined ? undefined : textOf(thread),
      layer: layer === undefined ? undefined : referents.object(fieldsOf(layer).object),
      globals: globals === undefined ? undefined : referents.object(fieldsOf(globals).object),
    };
  }

  private referentsAt(line: number): Referents {
    const made = new Map<unknown, TracedObject | undefined>();
    const object = (id: unknown): TracedObject | undefined =>
      ensure(made, id, () => {
        const { fields } = this.objects.get(id)?.findLast((version) => version.line < line) ?? {};
        if (!fields) return undefined;
        const variables = (given: unknown) =>
          once(() => this.log.attempt(this.file, () => decodeVariables(given, referents)) ?? new Map());
        return {
          kind: 'object',
          className: String(fields.class),
          path: typeof fields.path === 'string' ? fields.path : undefined,
          attributes: variables(fields.attributes),
          madeAt: placeOf(fields.madeAt),
          settings: fields.settings === undefined ? undefined : variables(fields.settings),
          role: OBJECT_ROLES.find((known) => known === fields.role),
          weights: once(() => this.log.attempt(this.file, () => decodeWeights(fields.weights, referents))),
        };
      });
    const referents = { object, weightName: this.weightName, array: (name: string) => this.array(name) };
    return referents;
  }

  private array(name: string): Reading {
    if (!ARRAY_NAME.test(name)) return this.log.report(this.file, 'it names a file outside its folder');
    const file = path.join(this.folder, name);
    const read = (): Reading => {
      const { dtype, shape, offset, payloadBytes } = this.readHeader(file);
      if (payloadBytes !== elementCount(shape) * BYTES_PER_ELEMENT[dtype]) throw new Error('it is cut off');
      return { kind: 'stored', dtype, shape, file, offset };
    };
    return this.log.attempt(file, read) ?? { kind: 'missing', reason: `${file} cannot be read`, damaged: true };
  }
}
