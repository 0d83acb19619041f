/** A run that reads like the recorded one, with what-if values in the places that changed. */
import { ensure } from '../common/collections';
import type { GraphNode, Port } from '../run/graph';
import type { CompiledCall, GraphRun, Rank, Recording, Run, Step } from '../run/run';
import type { Reading } from '../tensor';
import type { Outcome } from './propagation';
import type { StepFlow } from './step-flow';
import { inShape, isDense, type Change } from './tensors';

export interface ChangedStep {
  readonly flow: StepFlow;
  readonly outcome: Outcome;
}

const marked = (change: Change, recorded: Reading): Reading =>
  change ? { ...inShape(change, isDense(recorded) ? recorded.shape : undefined), recorded } : recorded;

function overlayGraphRun(base: GraphRun, call: CompiledCall, changed?: ChangedStep): GraphRun {
  const wireOf = (node: GraphNode, slot = 0) => changed!.flow.wireOf(base, { node, slot })!;
  return {
    call,
    graph: base.graph,
    recorded: changed && base,
    launched: () => base.launched(),
    timeOf: (node) => base.timeOf(node),
    output: (port: Port) => marked(changed?.outcome.results.get(wireOf(port.node, port.slot)), base.output(port)),
    operand(node, position) {
      // A recording's copy of a variable is no part of the data flow, and holds whatever its source gave.
      const source = node.kind === 'bookkeeping' ? node.operands[position] : undefined;
      const change = source
        ? changed?.outcome.results.get(wireOf(source.node, source.slot))
        : changed?.outcome.operands.get(wireOf(node)?.op)?.[position];
      return marked(change, base.operand(node, position));
    },
    updated: (weight) => marked(changed?.outcome.updated.get(wireOf(weight)), base.updated(weight)),
  };
}

function overlayStep(base: Step, rank: Rank, changed?: ChangedStep): Step {
  const calls: CompiledCall[] = [];
  const step = { rank, number: base.number, calls };
  for (const recorded of base.calls) {
    const runs: GraphRun[] = [];
    const call = { step, runs, trace: () => recorded.trace?.() };
    for (const run of recorded.runs) runs.push(overlayGraphRun(run, call, changed));
    calls.push(call);
  }
  return step;
}

/** The new tensors are listed beside the recorded ones, so that a search which screens files meets them. */
function newRecordings({ outcome }: ChangedStep): Recording[] {
  return [...outcome.results, ...outcome.updated].flatMap(([{ op, slot }, change]) =>
    change?.kind === 'stored'
      ? { file: change.file, series: `what-if ${op.node.name}:${slot}`, read: () => change }
      : [],
  );
}

function overlayRank(base: Rank, changes: readonly ChangedStep[]): Rank {
  const changeOf = (number: number) =>
    changes.find(({ flow: { step } }) => step.rank.id === base.id && step.number === number);
  // A step lives as long as the recorded rank keeps the one below it.
  const steps = new WeakMap<Step, Step>();
  const rank: Rank = {
    id: base.id,
    dialect: base.dialect,
    graphs: () => base.graphs(),
    events: () => base.events?.() ?? [],
    objects: () => base.objects?.() ?? [],
    stepNumbers: () => base.stepNumbers(),
    maySaturate: base.maySaturate,
    hasWhatIf: true,
    recordings(number) {
      const changed = changeOf(number);
      return changed ? [...base.recordings(number), ...newRecordings(changed)] : base.recordings(number);
    },
    step(number) {
      const changed = changeOf(number);
      const recorded = changed?.flow.step ?? base.step(number);
      if (!steps.has(recorded)) steps.set(recorded, overlayStep(recorded, rank, changed));
      return steps.get(recorded)!;
    },
  };
  return rank;
}

/** Whatever else the recorded run has, or gains while its training goes on, shows through. */
export function overlay(base: Run, changes: readonly ChangedStep[]): Run {
  const ranks = new Map<Rank, Rank>();
  const get = () => base.ranks.map((rank) => ensure(ranks, rank, () => overlayRank(rank, changes)));
  return Object.create(base, { ranks: { get, enumerable: true } }) as Run;
}
