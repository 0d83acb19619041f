/** Spares a search for NaN and infinity the iterations whose files alone show that they are clean. */
import { groupBy } from '../analyzer/common/collections';
import type { Reading } from '../analyzer/tensor/types';
import { FiniteScreen } from '../analyzer/watch/screen';
import type { DebuggerTensor } from './node';

interface Selected {
  readonly tensor: DebuggerTensor;
}

const byRank = <T extends Selected>(items: readonly T[]) => groupBy(items, ({ tensor }) => tensor.node.view.rank);

const isSameSelection = (a: readonly Selected[], b: readonly Selected[]): boolean =>
  a.length === b.length &&
  a.every(({ tensor }, i) => tensor.node === b[i]!.tensor.node && tensor.slot === b[i]!.tensor.slot);

/** Each method takes the tensors of one iteration. */
export class SelectionScreen {
  private readonly screen = new FiniteScreen<readonly Selected[]>();

  /** Takes a selection in which a full check found nothing, and the values that it tested. */
  learn(selected: readonly Selected[], tested: readonly (Selected & { readonly current: Reading })[]): void {
    const tests = byRank(tested);
    for (const [rank, own] of byRank(selected)) {
      const readings = () => (tests.get(rank) ?? []).map(({ current }) => current);
      this.screen.learn(rank, own[0]!.tensor.iteration, readings, own);
    }
  }

  async isClean(selected: readonly Selected[], signal?: AbortSignal): Promise<boolean> {
    if (!this.screen.isEffective) return false;
    for (const [rank, own] of byRank(selected)) {
      const learnt = await this.screen.clear(rank, own[0]!.tensor.iteration, signal);
      if (!learnt || !isSameSelection(own, learnt)) return false;
    }
    return true;
  }
}
