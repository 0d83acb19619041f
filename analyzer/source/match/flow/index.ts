/** The data flow of one compiled call: its graph runs side by side, with views seen through. */
import type { NodeRole } from '../../../run/dialect';
import type { GraphNode, Literal } from '../../../run/graph';
import type { CompiledCall } from '../../../run/run';
import { elementCount, type Reading } from '../../../tensor/types';
import { mayBeEqual, peek } from './peek';
import { findRepeats } from './repeats';
import { type Op, Wire } from './wire';

export { forwardReaders, type Op, type Wire } from './wire';

/** Enough to tell a layer's own weights from another's. */
const MOST_WEIGHTS = 16;
/** A constant with more elements is data, and no setting that the source could give. */
const LARGEST_LITERAL = 16;

/** An in-place operator on an activation is compiled to the operator and a store, whose result is the value stored. */
function storedValue({ pass }: GraphNode, [target, value]: readonly Wire[]): Wire | undefined {
  const stores = pass !== 'backward' && target?.base.op.node.kind === 'kernel';
  return stores && target.dtype === value?.dtype && String(target.shape) === String(value?.shape) ? value : undefined;
}

export class Flow {
  /** The ops of each run, at their nodes' indexes. */
  readonly runs: (Op | undefined)[][] = [];
  readonly ops: Op[] = [];
  private readonly results = new Set<Wire>();
  private readonly sources: Wire[][] = [];
  private readonly literals = new Map<Wire, Literal | undefined>();

  constructor(readonly call: CompiledCall) {
    for (const [runIndex, { graph }] of call.runs.entries()) {
      const ops: (Op | undefined)[] = [];
      const wireOf = ({ node, slot }: { node: GraphNode; slot: number }): Wire[] =>
        ops[node.index]?.outputs.slice(slot, slot + 1) ?? [];
      for (const node of graph.nodes) {
        if (node.kind !== 'bookkeeping') ops[node.index] = this.add(node, runIndex, node.operands.flatMap(wireOf));
      }
      this.runs.push(ops);
      this.sources.push(
        ops.flatMap((op) => (op && ['carried', 'weight', 'input'].includes(op.node.kind) ? op.outputs : [])),
      );
      for (const wire of graph.results.flatMap(wireOf)) this.results.add(wire.base);
    }
    for (const [op, original] of findRepeats(this.ops, this.results, (wire) => this.literal(wire)))
      op.repeats = original;
  }

  roleOf({ node }: Op): NodeRole | undefined {
    return this.call.step.rank.dialect.nodeRoles[node.type];
  }

  isResult(wire: Wire): boolean {
    return this.results.has(wire.base);
  }

  read({ op, slot }: Wire): Reading | undefined {
    const run = this.call.runs[op.runIndex];
    // What-if values must not change which branch is taken to have run.
    return (run?.recorded ?? run)?.output({ node: op.node, slot });
  }

  /** The value of a small constant, seen through casts. */
  literal(wire: Wire | undefined): Literal | undefined {
    if (!wire?.isConstant) return undefined;
    const { node, operands } = wire.base.op;
    if (node.literal !== undefined) return node.literal;
    if (!this.literals.has(wire)) {
      const numbers = wire.shape && elementCount(wire.shape) > LARGEST_LITERAL ? undefined : peek(this.read(wire));
      const cast =
        operands[0]?.fits(wire.shape) && operands[0].dtype !== wire.dtype ? this.literal(operands[0]) : undefined;
      this.literals.set(wire, numbers ? (numbers.length === 1 && !wire.shape?.length ? numbers[0] : numbers) : cast);
    }
    return this.literals.get(wire);
  }

  /** The wires of one run that may hold a value which an earlier run, or this one, made. */
  standIns(wire: Wire, runIndex: number): Wire[] {
    const { op } = wire;
    if (op.runIndex === runIndex) {
      const unlinked = this.sources[runIndex]?.filter((source) => source.op.node.mayHold && source.op.id > op.id);
      return [wire, ...(unlinked ?? [])];
    }
    const isArgument = op.node.kind === 'weight' || op.node.kind === 'input' || op.node.kind === 'carried';
    if (!isArgument && (op.runIndex > runIndex || !this.results.has(wire))) return [];
    const sources = this.sources[runIndex] ?? [];
    const namesake =
      op.node.kind !== 'carried' && isArgument && sources.find((source) => source.op.node.name === op.node.name);
    if (namesake) return [namesake];
    return sources.filter(
      (source) =>
        source.isCarried &&
        source.dtype === wire.dtype &&
        source.fits(wire.shape) &&
        mayBeEqual(this.read(source), this.read(wire)),
    );
  }

  private add(node: GraphNode, runIndex: number, operands: Wire[]): Op {
    const fixed = node.kind !== 'input' && node.kind !== 'carried' && operands.every((operand) => operand.op.fixed);
    const inherited = fixed
      ? [...new Set(operands.flatMap((operand) => operand.op.weights))].slice(0, MOST_WEIGHTS)
      : [];
    const outputs: Wire[] = [];
    const op: Op = {
      id: this.ops.length,
      runIndex,
      node,
      operands,
      outputs,
      fixed,
      weights: node.kind === 'weight' ? [node] : inherited,
    };
    const stored = this.roleOf(op) === 'store' ? storedValue(node, operands) : undefined;
    const viewed = node.kind === 'view' ? operands[0] : stored;
    for (let slot = 0; slot < Math.max(1, node.outputs.length); slot++) outputs.push(new Wire(op, slot, viewed));
    if (viewed) viewed.base.views.push(op);
    else for (const base of new Set(operands.map((operand) => operand.base))) base.readers.push(op);
    this.ops.push(op);
    return op;
  }
}
