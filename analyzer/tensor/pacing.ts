import { setImmediate } from 'node:timers/promises';

const TURN_MILLISECONDS = 10;
let turnStarted = 0;

/** Await this between pieces of long work: it lets other requests in every few milliseconds, and honours `signal`. */
export async function pace(signal?: AbortSignal): Promise<void> {
  if (performance.now() - turnStarted > TURN_MILLISECONDS) {
    await setImmediate();
    turnStarted = performance.now();
  }
  signal?.throwIfAborted();
}
