/** An index of one of MindSpore's summary files. */
import type { RecordPlace } from './log-file';
import { type Item, ITEM_KINDS, LogIndex } from './log-index';
import { decoder, given, type Int64, toNumber } from './messages';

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

function detailsOf({ histogram, tensor }: ValueHead): Pick<Item, 'hasNonFinite' | 'code'> {
  if (tensor) return { code: tensor.code };
  const counts = histogram ? [histogram.nans, histogram.positives, histogram.negatives] : [];
  return { hasNonFinite: counts.some((count) => toNumber(count) > 0) };
}

export class SummaryIndex extends LogIndex {
  add(payload: Buffer, record: RecordPlace): void {
    this.checkRoom();
    const event = decodeEvent(payload);
    if (given(event, 'graph')) this.graphs.push(record);
    this.count += event.summary?.values.length ?? 0;
    const step = toNumber(event.step);
    event.summary?.values.forEach((value, position) => {
      const kind = ITEM_KINDS.find((candidate) => value[candidate]);
      if (given(value, 'scalar') !== undefined) this.addPoint(value.tag, step, value.scalar, event.wallTime);
      else if (kind) this.addItem(kind, value.tag, { step, record, position, ...detailsOf(value) });
    });
  }
}

/** The encoded graph in a record that holds one. */
export const graphIn = (payload: Buffer): Uint8Array => decodeEvent(payload).graph;
