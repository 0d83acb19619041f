/** Holds the ranks of a job at the ends of their steps. */

/** How long ranks are held for one that lags. It may be waiting for them, inside a collective operator. */
const PATIENCE_MS = 5000;

export interface HeldRank {
  release(): void;
}

export class Gate {
  /** Resolves once every rank that still runs is held, with the last step that they have all finished. */
  closed!: Promise<number>;
  private close!: (step: number) => void;
  private readonly held = new Map<HeldRank, number>();
  private readonly runningAhead = new Set<HeldRank>();
  private timer?: NodeJS.Timeout;
  private ended = false;
  private running: number;

  /** It waits for the `expected` ranks from the start, and for any further one once that has enrolled. */
  constructor(private expected: number) {
    this.running = expected;
    this.open();
  }

  get hasOneRank(): boolean {
    return this.running === 1;
  }

  enrol(): void {
    if (this.expected-- <= 0) this.running++;
  }

  get isClosed(): boolean {
    return this.held.size > 0 && this.held.size >= this.running;
  }

  /** Lets the held ranks run one more step. */
  open(): void {
    if (this.ended) return;
    this.closed = new Promise((resolve) => (this.close = resolve));
    this.releaseAll();
  }

  arrive(rank: HeldRank, step: number): void {
    if (this.runningAhead.has(rank)) return rank.release();
    this.runningAhead.clear();
    this.held.set(rank, step);
    this.check();
  }

  leave(rank: HeldRank): void {
    this.running--;
    this.held.delete(rank);
    this.runningAhead.clear();
    this.check();
  }

  /** With the job over, every step is finished. */
  end(): void {
    clearTimeout(this.timer);
    this.ended = true;
    this.close(Infinity);
    this.closed = Promise.resolve(Infinity);
  }

  private check(): void {
    clearTimeout(this.timer);
    if (this.held.size === 0) return;
    if (this.isClosed) return this.close(Math.min(...this.held.values()));
    this.timer = setTimeout(() => {
      for (const rank of this.held.keys()) this.runningAhead.add(rank);
      this.releaseAll();
    }, PATIENCE_MS);
  }

  private releaseAll(): void {
    for (const rank of this.held.keys()) rank.release();
    this.held.clear();
  }
}
