/** The search from bad values back to the places where they began. */
import { ensure } from '../../../common/collections';
import type { GraphNode } from '../../../run/graph';
import type { GraphRun, Launch } from '../../../run/run';
import { pace } from '../../../tensor/pacing';
import type { Cause, Causes } from './cause';
import { causesOf, lookThrough } from './causes';
import { covers } from './focus';
import { ANY } from '../values/health';
import { type Spot, valuesOf } from '../values/spots';
import type { Survey } from '../values/survey';
import type { Outcome } from '../values/outcome';

/** Many paths may reach one value, each for other elements. After this many, the rest are followed together. */
const MOST_FOCUSES = 4;

/** A value on the way from an origin to a symptom. */
export interface Hop extends Cause {
  /** The value that it made bad. */
  readonly next?: Hop;
  readonly outcome?: Outcome;
}

export interface Root {
  readonly hop: Hop;
  readonly found: Causes;
}

export function pathFrom(start: Hop): Hop[] {
  const path = [];
  for (let hop: Hop | undefined = start; hop; hop = hop.next) path.push(hop);
  return path;
}

/** Each value keeps the first path that reaches it, so the symptoms that matter most should be followed first. */
export class Walk {
  /** The values that went bad by themselves. */
  readonly roots: Root[] = [];
  /** For each value that is not an operator's, the values that it made bad. */
  readonly readers = new Map<Spot, Spot[]>();
  private readonly spoilt = new Map<GraphRun, ReadonlySet<GraphNode>>();
  private readonly asked = new Map<Spot, Hop[]>();

  /** With `within`, the search stays in the steps of that number. */
  constructor(
    private readonly survey: Survey,
    private readonly within?: number,
  ) {}

  reached(spot: Spot): boolean {
    return this.asked.has(spot);
  }

  /** Whether a value that does harm elsewhere flows into the node too. Ask only once the search is over. */
  spoils({ run, node }: Launch): boolean {
    return ensure(this.spoilt, run, () => {
      const harmful = [...this.asked.keys()].filter((spot) => spot.run === run && spot.health?.kinds);
      const nodes = new Set(harmful.map((spot) => spot.node));
      const isBad = (user: GraphNode) => valuesOf({ run, node: user }).some(({ health }) => health?.kinds !== 0);
      for (const { consumers } of nodes) for (const user of consumers.filter(isBad)) nodes.add(user);
      return nodes;
    }).has(node);
  }

  /** The ways in which the value was reached, each with its path to a symptom. */
  hopsAt(spot: Spot): readonly Hop[] {
    return this.asked.get(spot) ?? [];
  }

  async fromOutcomes(outcomes: readonly Outcome[]): Promise<void> {
    const harmful = outcomes.filter(({ kind }) => kind !== 'skipped');
    const certain = harmful.filter(({ spot, doubt }) => spot.health?.kinds && !doubt);
    const start = (outcome: Outcome): Hop => ({
      spot: outcome.spot,
      kinds: outcome.kinds ?? ANY,
      outcome,
      gap: outcome.doubt,
    });
    for (const kind of ['output', 'weight', 'gradient', 'stalled', 'swallowed', 'held']) {
      await this.from(certain.filter((outcome) => outcome.kind === kind).map(start));
    }
    await this.from(harmful.filter(({ doubt }) => doubt).map(start));
    const unread = harmful.filter(({ spot }) => spot.health?.unread).map(({ spot }) => spot);
    const gap = 'The dump lacks the values after this one, so it may yet be masked before it does harm.';
    const { causes } = await lookThrough(this.survey, unread);
    const isDoubtful = unread.some(({ health }) => !health?.unread?.neverWritten);
    await this.from(causes.map((cause) => ({ ...cause, gap: isDoubtful ? gap : undefined })));
  }

  async from(starts: readonly Hop[]): Promise<void> {
    const queue = [...starts];
    for (const queued of queue) {
      const { spot, next } = queued;
      const hop = this.hopsAt(spot).length < MOST_FOCUSES ? queued : { ...queued, focus: undefined };
      if (next && spot.node.operands.length === 0) ensure(this.readers, spot, (): Spot[] => []).push(next.spot);
      if (!this.isNew(hop)) continue;
      await pace(this.survey.signal);
      const found = await causesOf(this.survey, hop, this.within !== undefined);
      if (found.fresh) this.roots.push({ hop, found });
      for (const cause of found.causes) queue.push({ ...cause, next: hop });
    }
  }

  private isNew(hop: Hop): boolean {
    const { spot } = hop;
    if (this.within !== undefined && spot.run.call.step.number !== this.within) return false;
    const asked = ensure(this.asked, spot, (): Hop[] => []);
    return !asked.some((other) => covers(other, hop)) && asked.push(hop) > 0;
  }
}
