/**
 * Puts calls back into the steps in which they ran. MindSpore files a call under the number of times that the function
 * before it has run. After a function that runs less often, such as an update or an evaluation, that is an early step.
 */
import { ensure } from '../../common/collections';
import { countWhile } from '../../common/search';
import type { Entry } from './files/entry';

export interface Listing {
  /** The number of the graph folder. */
  readonly folder: number;
  readonly entries: readonly Entry[];
}

/** The rarer function counts up from 1, so the steps that hold late calls come first. A few among them may hold none. */
const MOST_STEPS_WITHOUT = 3;

/** A step whose folders hold files from after the next one began, and the times of those. */
interface Host {
  readonly step: number;
  readonly first: number;
  readonly last: number;
}

const timesIn = (listings: readonly Listing[]): number[] =>
  listings.flatMap(({ entries }) => entries.map(({ time }) => time));

export class Filing {
  private readonly starts = new Map<number, number>();
  private readonly hosts = new Map<number, Host>();
  private searched = 0;
  private without = 0;

  /** `filed` gives what a step's own folders hold. */
  constructor(
    private readonly steps: readonly number[],
    private readonly filed: (step: number) => Listing[],
  ) {}

  /** What ran from the start of the step to that of the next. Late calls that the search does not reach stay put. */
  listingsOf(step: number): Listing[] {
    const position = countWhile(this.steps, (other) => other < step);
    if (this.steps[position] !== step) return [];
    this.searchUpTo(position);
    if (this.hosts.size === 0) return this.filed(step);
    const [start, end] = [this.startOf(position), this.startAfter(position)];
    const found = new Map<number, Entry[]>();
    const take = (from: number, wanted: (entry: Entry) => boolean): void => {
      for (const { folder, entries } of this.filed(from)) {
        for (const entry of entries.filter(wanted)) ensure(found, folder, (): Entry[] => []).push(entry);
      }
    };
    take(step, ({ time }) => time < end || !this.hosts.has(step));
    for (const host of this.hosts.values()) {
      if (host.step < step && host.first < end && host.last >= start)
        take(host.step, ({ time }) => time >= start && time < end);
    }
    return [...found].map(([folder, entries]) => ({ folder, entries }));
  }

  /** Whether each call up to the step's end was filed where it ran. */
  isInOrderAt(step: number): boolean {
    this.searchUpTo(countWhile(this.steps, (other) => other < step));
    return this.hosts.size === 0;
  }

  private searchUpTo(position: number): void {
    for (; this.searched <= position && this.without <= MOST_STEPS_WITHOUT; this.searched++) {
      const step = this.steps[this.searched]!;
      const listings = this.filed(step);
      const end = this.startAfter(this.searched);
      const late = timesIn(listings)
        .filter((time) => time >= end)
        .sort((a, b) => a - b);
      // Only a second run can add to step 0, and a device that numbers its tasks may write two steps at once.
      const isOtherCause =
        step === 0 ||
        end <= this.startOf(this.searched) ||
        listings.some(({ entries }) => entries.some(({ task = '0.0' }) => task !== '0.0'));
      if (late.length === 0) this.without++;
      else if (isOtherCause) this.without = Infinity;
      else {
        this.without = 0;
        this.hosts.set(step, { step, first: late[0]!, last: late.at(-1)! });
      }
    }
  }

  /** Infinity for a step without a readable file. */
  private startOf(position: number): number {
    const step = this.steps[position]!;
    return ensure(this.starts, step, () => timesIn(this.filed(step)).reduce((a, b) => Math.min(a, b), Infinity));
  }

  private startAfter(position: number): number {
    for (let next = position + 1; next < this.steps.length; next++) {
      if (this.startOf(next) < Infinity) return this.startOf(next);
    }
    return Infinity;
  }
}
