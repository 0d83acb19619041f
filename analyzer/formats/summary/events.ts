/** An index of a summary file. It holds the scalars, and for all else only where to read it. */
import { ensure } from '../../common/collections';
import type { Contents, RecordPlace } from './log-file';
import { decoder, given, type Int64, toNumber } from './messages';

const MOST_VALUES = 10_000_000;
const MOST_TAGS = 20_000;

// Leaving out the fields that hold the data lets the decoder skip them.
const decodeEvent = decoder<EventHead>(
  `message Event { optional double wallTime = 1; optional int64 step = 2; optional bytes graph = 4; optional Summary summary = 5; }
  message Summary { repeated Value values = 1; }
  message Value {
    optional string tag = 1; optional float scalar = 3; optional Skipped image = 4; optional Tensor tensor = 8;
    optional Histogram histogram = 9; optional Skipped landscape = 10;
  }
  message Skipped {}
  message Tensor { optional int32 code = 2; }
  message Histogram { optional int64 nans = 2; optional int64 positives = 3; optional int64 negatives = 4; }`,
  'Event',
);

interface ValueHead {
  tag: string;
  scalar: number;
  image: object | null;
  tensor: { code: number } | null;
  histogram: { nans: Int64; positives: Int64; negatives: Int64 } | null;
  landscape: object | null;
}

interface EventHead {
  wallTime: number;
  step: Int64;
  graph: Uint8Array;
  summary: { values: ValueHead[] } | null;
}

const ITEM_KINDS = ['histogram', 'image', 'tensor', 'landscape'] as const;
export type ItemKind = (typeof ITEM_KINDS)[number];

/** One value that is no scalar. */
export interface Item {
  readonly step: number;
  readonly record: RecordPlace;
  /** Which of the record's values it is. */
  readonly position: number;
  /** Set on a histogram that counts a NaN or an infinity. */
  readonly hasNonFinite?: boolean;
  /** A tensor's type when it was recorded. */
  readonly code?: number;
}

/** Three lists of one length. Wall times are in seconds since the epoch. */
export interface Points {
  readonly steps: number[];
  readonly values: number[];
  readonly wallTimes: number[];
}

const noPoints = (): Points => ({ steps: [], values: [], wallTimes: [] });

function detailsOf({ histogram, tensor }: ValueHead): Pick<Item, 'hasNonFinite' | 'code'> {
  if (tensor) return { code: tensor.code };
  const counts = histogram ? [histogram.nans, histogram.positives, histogram.negatives] : [];
  return { hasNonFinite: counts.some((count) => toNumber(count) > 0) };
}

/** Everything is by tag, in the order of the file. */
export class SummaryIndex implements Contents {
  readonly scalars = new Map<string, Points>();
  readonly items: Record<ItemKind, Map<string, Item[]>> = {
    histogram: new Map(),
    image: new Map(),
    tensor: new Map(),
    landscape: new Map(),
  };
  readonly graphs: RecordPlace[] = [];

  private count = 0;

  add(payload: Buffer, record: RecordPlace): void {
    if (this.count >= MOST_VALUES) throw new Error(`only the first ${MOST_VALUES} values of a file are read`);
    const event = decodeEvent(payload);
    if (given(event, 'graph')) this.graphs.push(record);
    this.count += event.summary?.values.length ?? 0;
    const step = toNumber(event.step);
    event.summary?.values.forEach((value, position) => {
      if (given(value, 'scalar') !== undefined) {
        const points = listFor(this.scalars, value.tag, noPoints);
        points.steps.push(step);
        points.values.push(value.scalar);
        points.wallTimes.push(event.wallTime);
        return;
      }
      const kind = ITEM_KINDS.find((candidate) => value[candidate]);
      if (kind) listFor(this.items[kind], value.tag, () => []).push({ step, record, position, ...detailsOf(value) });
    });
  }
}

function listFor<List>(lists: Map<string, List>, tag: string, empty: () => List): List {
  if (lists.size >= MOST_TAGS && !lists.has(tag)) throw new Error(`the file has over ${MOST_TAGS} tags of one kind`);
  return ensure(lists, tag, empty);
}

/** The encoded graph in a record that holds one. */
export const graphIn = (payload: Buffer): Uint8Array => decodeEvent(payload).graph;
