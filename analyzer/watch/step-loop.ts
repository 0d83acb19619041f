/** The loop over a run's steps that every check shares: in order, ahead of the workers, with progress. */
import { pace } from '../tensor/pacing';
import type { JudgeOptions } from './judge';

export interface StepWork<S, R> {
  inFull(step: S, options: JudgeOptions): Promise<R>;
  /** Whether `screened` is worth trying by now. */
  canScreen(): boolean;
  /** The result of a step that its files alone show to be clean, or undefined. */
  screened(step: S): Promise<R | undefined>;
}

/** How many steps are begun before the oldest is awaited, so that the workers do not wait while the next is listed. */
const AHEAD = { inFull: 2, screened: 64 };

export async function* eachStep<S, R>(
  steps: readonly S[],
  work: StepWork<S, R>,
  { signal, onProgress }: JudgeOptions,
): AsyncGenerator<R> {
  let done = 0;
  const inFull = (index: number): Promise<R> =>
    work.inFull(steps[index]!, {
      signal,
      onProgress: (fraction) => index === done && onProgress?.((done + fraction) / steps.length),
    });
  const begun: Promise<R | undefined>[] = [];
  while (done < steps.length) {
    await pace(signal);
    while (begun.length < AHEAD[work.canScreen() ? 'screened' : 'inFull'] && done + begun.length < steps.length) {
      const index = done + begun.length;
      const next = work.canScreen() ? work.screened(steps[index]!) : inFull(index);
      // Only the first failure is awaited, and the others must not count as unhandled.
      next.catch(() => undefined);
      begun.push(next);
    }
    const result = (await begun.shift()) ?? (await inFull(done));
    done++;
    onProgress?.(done / steps.length);
    yield result;
  }
}
