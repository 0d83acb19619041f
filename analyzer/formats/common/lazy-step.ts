import { once } from '../../common/collections';
import type { CompiledCall, Rank, Step } from '../../run/run';

/** A step that reads its calls when they are first asked for. */
export function lazyStep(rank: Rank, number: number, read: (step: Step) => readonly CompiledCall[]): Step {
  const calls = once(() => read(step));
  const step: Step = {
    rank,
    number,
    get calls() {
      return calls();
    },
  };
  return step;
}
