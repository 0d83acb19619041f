import { pace } from '../tensor/pacing';

/** One run of the replay towards its next stop, or one search of it, which can be interrupted. */
export class Cancellation {
  private readonly controller = new AbortController();

  /** Aborts when the search is interrupted. */
  get signal(): AbortSignal {
    return this.controller.signal;
  }

  interrupt(): void {
    this.controller.abort();
  }

  /** Call this in every long loop. It lets other work in now and then, and throws once interrupted. */
  checkpoint(): Promise<void> {
    return pace(this.signal);
  }
}
