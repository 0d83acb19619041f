import { setTimeout } from 'node:timers/promises';
import { GrowingRun } from '../open';
import type { Run } from '../run/run';
import type { LiveRun } from './live-run';

const POLL_MS = 250;

/** Follows a folder that another job writes. It only reads, and cannot hold the job. */
export class Follower implements LiveRun {
  readonly canHold = false;
  ended = false;
  private readonly dump: GrowingRun;
  private finishedStep = -1;
  private waiting?: Promise<void>;
  private closed = false;

  constructor(folder: string) {
    this.dump = new GrowingRun(folder);
  }

  get run(): Run | undefined {
    return this.dump.run;
  }

  wait(): Promise<void> {
    return (this.waiting ??= this.poll());
  }

  reveal(): number[] {
    this.waiting = undefined;
    this.ended = this.closed || this.finishedStep === Infinity;
    return this.dump.reveal(this.finishedStep);
  }

  async close(): Promise<void> {
    this.closed = true;
    // Whoever was waiting has been told of any failure.
    await this.waiting?.catch(() => undefined);
  }

  private async poll(): Promise<void> {
    for (; !this.closed; await setTimeout(POLL_MS)) {
      const last = this.dump.lastFinished();
      if (last > this.finishedStep) return void (this.finishedStep = last);
    }
  }
}
