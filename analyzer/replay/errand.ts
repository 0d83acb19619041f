import { setImmediate } from 'node:timers/promises';

/** How long a search may keep the event loop from the request that would pause it. */
const SLICE_MS = 15;

/** Thrown out of a search that was interrupted. */
export class Interrupted extends Error {}

/** One run of the replay towards its next stop, which can be interrupted. */
export class Errand {
  private interrupted = false;
  private sliceEnd = performance.now() + SLICE_MS;

  interrupt(): void {
    this.interrupted = true;
  }

  /** Call this in every long loop. It lets other work in now and then, and throws `Interrupted` when told to. */
  async checkpoint(): Promise<void> {
    if (performance.now() > this.sliceEnd) {
      await setImmediate();
      this.sliceEnd = performance.now() + SLICE_MS;
    }
    if (this.interrupted) throw new Interrupted();
  }
}
