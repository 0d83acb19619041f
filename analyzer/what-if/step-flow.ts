/** The data flow of a whole recorded step, with the memory that its operators overwrite. */
import { ensure, groupBy } from '../common/collections';
import type { Port } from '../run/graph';
import type { GraphRun, Step } from '../run/run';
import { Flow, type Op, type Wire } from '../source/match/flow';
import { missing, type Reading } from '../tensor';

export interface Write {
  readonly op: Op;
  /** The index in `node.overwrites`. */
  readonly nth: number;
}

/** A weight is one piece of memory in all graphs. */
function memoryOf(wire: Wire): string | Wire {
  const { node, operands } = wire.op;
  if (node.kind === 'weight') return node.name;
  return node.kind === 'view' && operands[0] && operands[0].op.node.kind !== 'weight' ? memoryOf(operands[0]) : wire;
}

export class StepFlow {
  readonly flows: readonly Flow[];
  /** Call by call and run by run, each after its operands. */
  readonly ops: readonly Op[];
  private readonly places = new Map<Op, { flow: Flow; order: number }>();
  private readonly writes: Map<string | Wire, Write[]>;
  private readonly weights: Map<string, Op[]>;
  private readonly users = new Map<Wire, Op[]>();

  constructor(readonly step: Step) {
    this.flows = step.calls.map((call) => new Flow(call));
    this.ops = this.flows.flatMap(({ ops }) => ops);
    for (const flow of this.flows) for (const op of flow.ops) this.places.set(op, { flow, order: this.places.size });
    for (const op of this.ops)
      for (const wire of new Set(op.operands)) ensure(this.users, wire, (): Op[] => []).push(op);
    const writes = this.ops.flatMap((op) => op.node.overwrites.map((_, nth) => ({ op, nth })));
    this.writes = groupBy(writes, ({ op, nth }) => memoryOf(op.operands[op.node.overwrites[nth]!]!));
    const weights = this.ops.filter(({ node }) => node.kind === 'weight');
    this.weights = groupBy(weights, ({ node }) => node.name);
  }

  flowOf(op: Op): Flow {
    return this.places.get(op)!.flow;
  }

  orderOf(op: Op): number {
    return this.places.get(op)!.order;
  }

  runOf(op: Op): GraphRun {
    return this.flowOf(op).call.runs[op.runIndex]!;
  }

  /** `run` may belong to any view of this step. */
  wireOf(run: GraphRun, { node, slot }: Port): Wire | undefined {
    const { call } = run;
    return this.flows[call.step.calls.indexOf(call)]?.runs[call.runs.indexOf(run)]?.[node.index]?.outputs[slot];
  }

  recorded({ op, slot }: Wire): Reading {
    return this.runOf(op).output({ node: op.node, slot });
  }

  /** The operators that take this very wire, views included. */
  usersOf(wire: Wire): readonly Op[] {
    return this.users.get(wire) ?? [];
  }

  /** The wire that stands for all that are the same value: a weight in each graph, a repeated pass, a lone view. */
  anchorOf(wire: Wire): Wire {
    const { op, slot } = wire;
    if (op.node.kind === 'weight') return this.namesakes(op).find((other) => this.sameCall(other, op))!.outputs[0]!;
    if (op.repeats) return this.anchorOf(op.repeats.outputs[slot] ?? op.repeats.outputs[0]!);
    const source = op.operands.find(({ base }) => base === wire.base);
    const isOnlyUse = source && this.usersOf(source).every((user) => user === op || user.node.pass !== op.node.pass);
    return isOnlyUse ? this.anchorOf(source) : wire;
  }

  /** The same weight in the latest earlier call that has it. */
  earlierWeight(weight: Op): Op | undefined {
    return this.namesakes(weight).findLast(
      (op) => !this.sameCall(op, weight) && this.orderOf(op) < this.orderOf(weight),
    );
  }

  /** The last write of the call to the wire's memory, or the last before `reader` ran. */
  lastWrite(wire: Wire, reader?: Op): Write | undefined {
    const counts = ({ op }: Write) => this.sameCall(op, wire.op) && (!reader || this.precedes(op, reader));
    return this.writes.get(memoryOf(wire))?.findLast(counts);
  }

  /** What the run recorded of an operator's results, and then of the operands that it overwrote. */
  products(op: Op): Reading[] {
    const written = op.node.overwrites.map((position) => {
      const target = op.operands[position]!;
      const isFinal = target.op.node.kind === 'weight' && this.lastWrite(target)?.op === op;
      if (isFinal) return this.runOf(op).updated(target.op.node);
      if (position === 0) return this.recorded(op.outputs[0]!);
      const next = this.writes.get(memoryOf(target))?.find((write) => this.lastWrite(target, write.op)?.op === op);
      if (!next) return missing('the dump does not hold what it wrote');
      return this.runOf(next.op).operand(next.op.node, next.op.node.overwrites[next.nth]!);
    });
    return [...op.outputs.map((wire) => this.recorded(wire)), ...written];
  }

  private namesakes({ node }: Op): readonly Op[] {
    return this.weights.get(node.name) ?? [];
  }

  private sameCall(a: Op, b: Op): boolean {
    return this.flowOf(a) === this.flowOf(b);
  }

  private precedes(a: Op, b: Op): boolean {
    const [first, second] = a.runIndex === b.runIndex ? [a, b].map((op) => this.runOf(op).timeOf(op.node)) : [];
    return first === undefined || second === undefined || first === second ? a.id < b.id : first < second;
  }
}
