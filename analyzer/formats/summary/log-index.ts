/** What is kept of a log: its scalars, and for all else only where to read it. */
import { ensure } from '../../common/collections';
import type { Contents, RecordPlace } from './log-file';
import { PointList } from './points';

const MOST_VALUES = 10_000_000;
const MOST_TAGS = 20_000;

export const ITEM_KINDS = ['histogram', 'image', 'tensor', 'landscape'] as const;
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
  /** Which of the value's images it is. */
  readonly sample?: number;
}

/** Everything is by tag, in the order of the file. */
export abstract class LogIndex implements Contents {
  readonly scalars = new Map<string, PointList>();
  readonly items: Record<ItemKind, Map<string, Item[]>> = {
    histogram: new Map(),
    image: new Map(),
    tensor: new Map(),
    landscape: new Map(),
  };
  readonly graphs: RecordPlace[] = [];

  /** The number of values so far. */
  protected count = 0;

  abstract add(payload: Buffer, record: RecordPlace): void;

  protected get isFull(): boolean {
    return this.count >= MOST_VALUES;
  }

  protected checkRoom(): void {
    if (this.isFull) throw new Error(`only the first ${MOST_VALUES} values of a file are read`);
  }

  protected addPoint(tag: string, step: number, value: number, wallTime: number): PointList {
    const points = listFor(this.scalars, tag, () => new PointList());
    points.add(step, value, wallTime);
    return points;
  }

  protected addItem(kind: ItemKind, tag: string, item: Item): void {
    listFor(this.items[kind], tag, () => []).push(item);
  }
}

function listFor<List>(lists: Map<string, List>, tag: string, empty: () => List): List {
  if (lists.size >= MOST_TAGS && !lists.has(tag)) throw new Error(`the file has over ${MOST_TAGS} tags of one kind`);
  return ensure(lists, tag, empty);
}
