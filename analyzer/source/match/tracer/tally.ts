/** Counts how operations fared in the graph, which is what a branch or a turn of a loop is judged by. */
import type { Journal } from '../../interpret/journal';
import type { Support } from '../../interpret/model';
import type { Outcome as Found } from '../strategy';

type Outcome = Found | 'settled' | 'shared' | 'skipped';

export class Tally {
  private readonly outcomes: Outcome[] = [];

  constructor(private readonly journal: Journal) {}

  note(outcome: Outcome): void {
    this.journal.push(this.outcomes, outcome);
  }

  count(): number {
    return this.outcomes.length;
  }

  supportSince(count: number): Support {
    const since = this.outcomes.slice(count);
    const times = (kind: Outcome): number => since.filter((outcome) => outcome === kind).length;
    const exact = times('exact');
    const isRagged =
      times('skipped') > 0 ||
      since[0] === 'failed' ||
      since.at(-1) === 'failed' ||
      (since[0] === 'shared' && times('failed') > 0);
    return { found: times('found') + exact, exact, failed: times('failed'), settled: times('settled'), isRagged };
  }
}
