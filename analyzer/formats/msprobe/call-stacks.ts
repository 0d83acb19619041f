/** Each record's stack. Where none was recorded, the cells' names lead to the lines. */
import { groupBy } from '../../common/collections';
import type { RecordedFrame, RecordedStack } from '../../run/graph';
import type { CallSiteFinder } from '../../run/run';
import type { CallRecord } from './records';

const DEEPEST = 100;

export class CallStacks {
  private readonly records: Map<string, CallRecord>;
  private readonly siblings: Map<string, CallRecord[]>;

  constructor(
    records: readonly CallRecord[],
    private readonly findSites: CallSiteFinder,
  ) {
    this.records = new Map(records.map((record) => [record.name, record]));
    this.siblings = groupBy(
      records.filter(({ isCell, isBackward }) => isCell && !isBackward),
      siblingKey,
    );
  }

  /** Outermost first. A cell is among its own. */
  cellsAround(record: CallRecord): CallRecord[] {
    const cells: CallRecord[] = [];
    for (
      let at: CallRecord | undefined = record;
      at && cells.length < DEEPEST;
      at = this.records.get(at.parent ?? '')
    ) {
      if (cells.includes(at) || (!at.isCell && at !== record)) break;
      if (at.isCell) cells.unshift(at);
      else if (at.parent === at.name) break;
    }
    return cells;
  }

  of(record: CallRecord): RecordedStack {
    return record.stack ?? (record.isCell ? this.fromNames(record) : []);
  }

  /** The frames, from the innermost, as far as each has exactly one line that fits. A container has none. */
  private fromNames(record: CallRecord): RecordedFrame[] {
    const frames: RecordedFrame[] = [];
    const cells = this.cellsAround(record);
    for (const [depth, cell] of [...cells.entries()].reverse()) {
      const owner = cells[depth - 1]?.callee;
      if (owner === 'SequentialCell') continue;
      const sites = this.findSites({ owner, attribute: attributeOf(cell) });
      const calls = this.siblings.get(siblingKey(cell)) ?? [];
      const site =
        sites.length === 1 ? sites[0] : sites.length === calls.length ? sites[calls.indexOf(cell)] : undefined;
      if (!site) break;
      frames.push(site);
    }
    return frames;
  }
}

/** The items of a list of cells go by the list's name. */
const attributeOf = ({ path }: CallRecord): string => path.findLast((part) => !/^\d+$/.test(part)) ?? '';

const siblingKey = (cell: CallRecord): string => `${cell.parent} ${attributeOf(cell)}`;
