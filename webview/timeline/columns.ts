/** The horizontal axis that every chart shares. Positions are fractions of a chart's width. */
import { clamp } from '../tensor/parts';

/** With more steps than this, a column stands for several. */
const MOST_COLUMNS = 200;
/** A gap is narrow however many steps it lacks, so that a dump of every thousandth step is not all gaps. */
const GAP_WIDTH = 0.4;

export interface Stretch {
  readonly from: number;
  readonly to: number;
}

export interface Column extends Stretch {
  readonly steps: readonly number[];
  /** How many steps between its first and its last were not dumped. */
  readonly lacking: number;
}

/** The steps `first` to `last` were not dumped. */
export interface Gap extends Stretch {
  readonly first: number;
  readonly last: number;
}

export const middle = ({ from, to }: Stretch): number => (from + to) / 2;

export const stepsText = (first: number, last: number): string =>
  first === last ? `Step ${first}` : `Steps ${first} to ${last}`;

export class Columns {
  readonly all: Column[] = [];
  readonly gaps: Gap[] = [];
  readonly stepsInEach: number;

  /** `startsRun` says that these are the run's first steps, so that any before them are a gap. The steps `apart` share no column. */
  constructor(
    readonly steps: readonly number[],
    startsRun: boolean,
    apart: readonly number[] = [],
  ) {
    this.stepsInEach = Math.max(1, Math.ceil(steps.length / MOST_COLUMNS));
    let [edge, next] = [0, startsRun ? 0 : steps[0]!];
    const singles = new Set(apart.length <= MOST_COLUMNS ? apart : []);
    for (let i = 0; i < steps.length; i += this.all.at(-1)!.steps.length) {
      const group = steps.slice(i, i + this.stepsInEach);
      const single = group.findIndex((step) => singles.has(step));
      const own = single < 0 ? group : group.slice(0, Math.max(single, 1));
      const [first, last] = [own[0]!, own.at(-1)!];
      if (first > next) this.gaps.push({ from: edge, to: (edge += GAP_WIDTH), first: next, last: first - 1 });
      this.all.push({ from: edge, to: ++edge, steps: own, lacking: last - first + 1 - own.length });
      next = last + 1;
    }
    for (const each of [...this.all, ...this.gaps]) Object.assign(each, { from: each.from / edge, to: each.to / edge });
  }

  /** The column at a position, or the nearest one. */
  at(position: number): Column {
    const distance = (column: Column) => Math.abs(middle(column) - clamp(position, 0, 1));
    return this.all.reduce((best, column) => (distance(column) < distance(best) ? column : best));
  }

  gapAt(position: number): Gap | undefined {
    return this.gaps.find(({ from, to }) => position >= from && position < to);
  }

  of(step?: number): Column | undefined {
    return this.all.find(({ steps }) => step !== undefined && step >= steps[0]! && step <= steps.at(-1)!);
  }
}
