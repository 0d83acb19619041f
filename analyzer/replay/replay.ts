/** A cursor over a recorded run. */
import { UserError } from '../common/errors';
import { problemText, type Rank } from '../run/run';
import type { Program } from '../source/program';
import { Cancellation } from './cancellation';
import { requireStep } from './lookup';
import { counterpart, StepPlan, type Direction, type Position } from './position';
import { explanationOf } from './rules/alerts';
import type { Explanation, Finding, StopRule } from './rules/stop-rule';
import { adjacentKernel, arrival, type Stride } from './stepping';
import { stepFrom, Timeline } from './timeline';

/** The number tells a rule apart for whoever set it. */
export type NumberedRule = StopRule & { readonly id: number };

export interface Stop {
  /** `entry`, `end`, `step`, `goto`, `pause`, or the reason of the first rule that was hit. */
  readonly reason: string;
  readonly position: Position;
  readonly hits: readonly (Finding & { readonly rule: NumberedRule })[];
  /** What the watchpoints found, or why a jump came here. */
  readonly explanation?: Explanation;
}

export interface ReplayHost {
  /** The rules in force. They may change while the replay runs. */
  rules(): readonly NumberedRule[];
  /** Hears of every finding on the way, whether or not it stops the replay. */
  found(finding: Finding, position: Position): void;
}

/** `entry` lies just before the first position and `end` just after the last, so a rule there is not passed over. */
const edgeReason = (direction: Direction): string => (direction > 0 ? 'end' : 'entry');

/**
 * One rank leads: the one that last stopped. The others stand at the same line of the same step, which is worked out
 * only when someone asks. One move runs at a time: await it, after `pause` if need be, before starting the next.
 */
export class Replay {
  private current: Stop;
  private cancellation?: Cancellation;
  private readonly followers = new Map<Rank, Position | undefined>();

  /** Starts at the entry, or where `previous` stood in another reading of the same run. */
  constructor(
    readonly program: Program,
    private readonly host: ReplayHost,
    previous?: Stop,
  ) {
    const position = previous ? this.carryOver(previous) : this.timeline().edge(-1);
    if (!position) {
      const { root, problems } = program.run;
      const causes = problems.slice(0, 1).map(problemText);
      throw new UserError([`Nothing to replay: ${root} holds no step that could be read.`, ...causes].join(' '));
    }
    // What stopped the other reading may not hold in this one.
    const reason = previous?.reason === 'exception' ? 'goto' : (previous?.reason ?? 'entry');
    this.current = { reason, position, hits: [] };
  }

  get stop(): Stop {
    return this.current;
  }

  get leader(): Rank {
    return this.current.position.plan.step.rank;
  }

  /** The step that a rank stands in: the leader's, or the closest that it has. This reads none of its files. */
  stepOf(rank: Rank): number | undefined {
    const { number } = this.current.position.plan.step;
    return stepFrom(rank, number, -1) ?? stepFrom(rank, number, 1);
  }

  /** Where a rank stands, unless it has nothing to show in its step. */
  positionOf(rank: Rank): Position | undefined {
    if (rank === this.leader) return this.current.position;
    if (!this.followers.has(rank)) {
      const number = this.stepOf(rank);
      const plan = number === undefined ? undefined : new StepPlan(this.program, rank.step(number));
      this.followers.set(rank, plan && counterpart(this.current.position, plan));
    }
    return this.followers.get(rank);
  }

  /** Runs all ranks until a rule stops one, or the recording ends. */
  async continue(direction: Direction): Promise<Stop> {
    const timeline = this.timeline();
    if (this.host.rules().length === 0) return this.arriveAtEdge(timeline, direction);
    const { position, reason } = this.current;
    const fromOtherEdge = reason === edgeReason(direction > 0 ? -1 : 1);
    const route = timeline.positions(position, direction);
    const stop = await this.search(fromOtherEdge ? startingWith(position, route) : route, () => false);
    return stop ?? this.arriveAtEdge(timeline, direction);
  }

  /** Steps one rank by lines. A rule that is hit on the way stops it early. */
  async step(rank: Rank, stride: Stride): Promise<Stop> {
    const origin = this.requirePosition(rank);
    const direction = stride === 'back' ? -1 : 1;
    const timeline = this.timeline(rank);
    const stop = await this.search(timeline.positions(origin, direction), arrival(stride, origin));
    return stop ?? this.arriveAtEdge(timeline, direction);
  }

  /** Steps one rank by one kernel, in the recorded order. */
  stepKernel(rank: Rank, direction: Direction): Stop {
    const origin = this.requirePosition(rank);
    const timeline = this.timeline(rank);
    const backFromEnd = direction < 0 && this.current.reason === 'end' && origin.kernel === undefined;
    const position = backFromEnd ? origin.plan.kernels().at(-1) : adjacentKernel(timeline, origin, direction);
    if (position) return this.arrive('step', position);
    return direction > 0 ? this.arrive('end', origin) : this.arriveAtEdge(timeline, direction);
  }

  /** Moves a rank to the same line of another step. From the end, or from no line, it goes to the step's start. */
  goToStep(rank: Rank, number: number): Stop {
    requireStep(rank, number);
    const plan = new StepPlan(this.program, rank.step(number));
    const origin = this.current.reason === 'end' ? undefined : this.positionOf(rank);
    const position = origin?.moment.visit ? counterpart(origin, plan) : plan.at(0);
    if (!position) throw new UserError(`Step ${number} of rank ${rank.id} holds nothing that could be read.`);
    return this.arrive('goto', position);
  }

  jumpTo(position: Position, reason: string, explanation?: Explanation): Stop {
    return (this.current = { ...this.arrive(reason, position), explanation });
  }

  /** Makes the running move stop where it has got to. */
  pause(): void {
    this.cancellation?.interrupt();
  }

  private async search(route: Iterable<Position>, arrived: (at: Position) => boolean): Promise<Stop | undefined> {
    const cancellation = (this.cancellation = new Cancellation());
    let checked: Position | undefined;
    try {
      for (const position of route) {
        await cancellation.checkpoint();
        const hits = await this.check(position, cancellation);
        if (hits[0]) return this.arrive(hits[0].rule.reason, hits[0].hit?.position ?? position, hits);
        if (arrived(position)) return this.arrive('step', position);
        checked = position;
      }
      return undefined;
    } catch (error) {
      if (!cancellation.signal.aborted) throw error;
      // The next move starts beyond the stop, so a pause may rest only on a position that every rule has seen.
      return checked ? this.arrive('pause', checked) : { reason: 'pause', position: this.current.position, hits: [] };
    }
  }

  private async check(position: Position, cancellation: Cancellation): Promise<Stop['hits']> {
    const findings = [];
    for (const rule of this.host.rules()) {
      const finding = await rule.check(position, cancellation);
      if (finding) findings.push({ ...finding, rule });
    }
    for (const finding of findings) this.host.found(finding, position);
    return findings.filter(({ hit }) => hit);
  }

  private timeline(rank?: Rank): Timeline {
    return new Timeline(this.program, rank ? [rank] : this.program.run.ranks);
  }

  private carryOver({ reason, position }: Stop): Position | undefined {
    const { rank, number } = position.plan.step;
    const sameRank = this.program.run.ranks.find(({ id }) => id === rank.id) ?? rank;
    const plan = new StepPlan(this.program, sameRank.step(number));
    if (reason === 'entry' || reason === 'end') return plan.entrance(reason === 'entry' ? 1 : -1);
    return position.kernel === undefined ? counterpart(position, plan) : plan.kernels()[position.kernel];
  }

  private requirePosition(rank: Rank): Position {
    const position = this.positionOf(rank);
    if (!position) throw new UserError(`Rank ${rank.id} has nothing that could be read at this step.`);
    return position;
  }

  private arriveAtEdge(timeline: Timeline, direction: Direction): Stop {
    return this.arrive(edgeReason(direction), timeline.edge(direction) ?? this.current.position);
  }

  private arrive(reason: string, position: Position, hits: Stop['hits'] = []): Stop {
    this.followers.clear();
    const explanation = explanationOf(hits.flatMap(({ hit }) => hit?.alerts ?? []));
    return (this.current = { reason, position, hits, explanation });
  }
}

function* startingWith(first: Position, rest: Iterable<Position>): Generator<Position> {
  yield first;
  yield* rest;
}
