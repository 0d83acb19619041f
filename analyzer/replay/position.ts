/** Places in a replay. A position holds on to one step only, so memory does not grow with the run. */
import { ensure } from '../common/collections';
import type { Graph, GraphNode, Pass } from '../run/graph';
import type { GraphRun, Launch, Step } from '../run/run';
import type { Moment, Program, Visit } from '../source/program';

export type Direction = 1 | -1;

export interface Position {
  readonly plan: StepPlan;
  /** The index in `plan.moments`. */
  readonly index: number;
  /** At a single kernel, this holds only that launch. */
  readonly moment: Moment;
  /** The index in the step's recorded order, when the replay stands at a single kernel. */
  readonly kernel?: number;
}

/** One step of one rank, in the two orders that a replay can follow: by line and by kernel. */
export class StepPlan {
  readonly moments: readonly Moment[];
  private kernelOrder?: readonly Position[];
  private readonly kernelsByNode = new Map<GraphRun, Map<GraphNode | undefined, Position>>();

  constructor(
    program: Program,
    readonly step: Step,
  ) {
    this.moments = program.moments(step);
  }

  /** The position of a moment, or nothing beyond either end of the step. */
  at(index: number): Position | undefined {
    const moment = this.moments[index];
    return moment && { plan: this, index, moment };
  }

  positions(): Position[] {
    return this.moments.map((moment, index) => ({ plan: this, index, moment }));
  }

  /** The first position that one meets on entering the step in a direction. */
  entrance(direction: Direction): Position | undefined {
    return this.at(direction > 0 ? 0 : this.moments.length - 1);
  }

  /** A position for each launch, in the order they ran. */
  kernels(): readonly Position[] {
    return (this.kernelOrder ??= this.orderKernels());
  }

  /** The position of a node's kernel, if it was launched. */
  kernelAt(run: GraphRun, node: GraphNode): Position | undefined {
    return ensure(this.kernelsByNode, run, () => {
      const own = this.kernels().filter(({ moment }) => moment.run === run);
      return new Map(own.map((position) => [position.moment.launches[0]?.node, position]));
    }).get(node);
  }

  private orderKernels(): Position[] {
    const runs = this.step.calls.flatMap((call) => call.runs);
    const owners = new Map<GraphRun, Map<GraphNode, number>>(runs.map((run) => [run, new Map()]));
    this.moments.forEach((moment, index) => {
      for (const { run, node } of moment.launches) owners.get(run)?.set(node, index);
    });
    const launches = runs.flatMap((run) => run.launched().map((node): Launch => ({ run, node })));
    let index = 0;
    return launches.map((launch, kernel) => {
      const owner = owners.get(launch.run)?.get(launch.node);
      // A kernel that belongs to no moment has no line, and line stepping resumes from the kernel before it.
      index = owner ?? index;
      const visit = owner === undefined ? undefined : this.moments[owner]?.visit;
      const moment = { pass: launch.node.pass, visit, launches: [launch], run: launch.run };
      return { plan: this, index, kernel, moment };
    });
  }
}

/** A position in plain terms. */
export interface Whereabouts {
  readonly rank: number;
  readonly step: number;
  readonly pass: Pass;
  readonly graph: Graph;
  /** The operators of `graph` that run here. */
  readonly nodes: readonly GraphNode[];
}

export function whereabouts({ plan: { step }, moment }: Position): Whereabouts {
  const { graph } = moment.run;
  const nodes = moment.launches.filter(({ run }) => run.graph === graph).map(({ node }) => node);
  return { rank: step.rank.id, step: step.number, pass: moment.pass, graph, nodes };
}

/** A visit and its callers, innermost first. */
export function callStack(visit: Visit | undefined): Visit[] {
  const stack = [];
  for (let frame = visit; frame; frame = frame.caller) stack.push(frame);
  return stack;
}

/** The same for each run of a statement under the same callers, in every step and rank. */
export const signatureOf = ({ pass, visit, launches }: Moment): string =>
  visit
    ? [pass, ...callStack(visit).map(({ location }) => `${location.file}:${location.line}:${location.column}`)].join()
    : [pass, ...launches.map(({ node }) => node.name)].join();

/** The indexes of a step's moments that have the signature. */
export const turnsOf = ({ moments }: StepPlan, signature: string): number[] =>
  moments.flatMap((moment, index) => (signatureOf(moment) === signature ? [index] : []));

/** The same run of the same line in another step or rank: its last run if it ran fewer times there, else the start. */
export function counterpart(position: Position, plan: StepPlan): Position | undefined {
  const signature = signatureOf(position.moment);
  const turn = turnsOf(position.plan, signature).filter((index) => index < position.index).length;
  const runs = turnsOf(plan, signature);
  return plan.at(runs[turn] ?? runs.at(-1) ?? 0);
}
