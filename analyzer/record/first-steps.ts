/** Records the start of a training, and ends it there. */
import type { Outcome, Recorder } from './recorder';

export async function recordFirstSteps(recorder: Recorder, count: number): Promise<Outcome> {
  try {
    const recorded = new Set<number>();
    while (recorded.size < count && !recorder.ended) {
      await recorder.wait();
      for (const step of recorder.reveal()) recorded.add(step);
    }
  } finally {
    await recorder.close();
  }
  return recorder.outcome;
}
