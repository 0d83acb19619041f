/** Clears a step of NaN and infinity by the statistics that a recording stores, without joining a tensor to its node. */
import { LRUCache } from 'lru-cache';
import type { Rank } from '../run/run';

function kindOf(rank: Rank, step: number): string | undefined {
  const likeness = rank.likeness?.(step);
  return likeness && `${rank.id} ${likeness}`;
}

export class SpotlessSteps<T extends NonNullable<unknown>> {
  private readonly outcomes: LRUCache<string, T>;

  constructor(max: number) {
    this.outcomes = new LRUCache({ max });
  }

  /** Takes a step in which a full check found no NaN, no Inf and no damage. False if no other can be told to be like it. */
  add(rank: Rank, step: number, outcome: T): boolean {
    const kind = kindOf(rank, step);
    if (kind) this.outcomes.set(kind, outcome);
    return kind !== undefined;
  }

  /** The outcome of a step that was just like this one. */
  get(rank: Rank, step: number): T | undefined {
    const kind = this.outcomes.size > 0 ? kindOf(rank, step) : undefined;
    return kind === undefined ? undefined : this.outcomes.get(kind);
  }
}
