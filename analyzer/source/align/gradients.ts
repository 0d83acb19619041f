/** Finds where the backward pass holds the gradient of a weight or an activation. It answers only when one value fits. */
import { ensure, once } from '../../common/collections';
import { isOperator } from '../../run/graph';
import { elementCount, sameShape, type Shape } from '../../tensor/types';
import { type Flow, forwardReaders, type Op, type Wire } from '../match/flow';
import { linkBackward } from './backward';

const only = <T>(items: Iterable<T>): T | undefined => {
  const [first, second] = new Set(items);
  return second === undefined ? first : undefined;
};

/** A graph may hold only a handle to a weight. Then the first read of it tells its shape. */
const shapeOf = (wire: Wire): Shape | undefined =>
  wire.shape ?? (wire.op.node.kind === 'weight' ? wire.views[0]?.outputs[0]?.shape : undefined);

function hasSizeOf(a: Wire, b: Wire): boolean {
  const [first, second] = [shapeOf(a), shapeOf(b)];
  return Boolean(first && second && elementCount(first) === elementCount(second));
}

export class Gradients {
  private readonly links = once(() => linkBackward(this.flow));
  /** The backward operators that may be part of each forward operator's gradient. */
  private readonly parts = once(() => {
    const parts = new Map<Op, Op[]>();
    for (const [op, candidates] of this.links()) {
      for (const forward of candidates) ensure(parts, forward, (): Op[] => []).push(op);
    }
    return parts;
  });

  /** By name, since each turn of a loop has a node of its own for a weight. */
  private readonly byWeight = new Map<string, Wire | undefined>();
  private readonly hasBackward = once(() => this.flow.ops.some(({ node }) => node.pass === 'backward'));

  constructor(private readonly flow: Flow) {}

  /** The wire that holds the gradient, or the reason that there is none. */
  of(wire: Wire): Wire | string {
    const { base } = wire;
    if (!this.hasBackward()) return 'this call has no backward pass';
    if (base.op.node.kind === 'weight') {
      return this.ofWeight(base) ?? this.leavingReader(base) ?? 'no gradient in this call is known to update it';
    }
    if (this.flow.runs.length > 1) return 'gradients of activations are not followed through control flow';
    return this.ofActivation(base) ?? 'the backward pass does not hold it as a value of its own';
  }

  /** Walks back from the weight's update, past clipping, decay and moments, to what the backward pass made. */
  ofWeight(weight: Wire): Wire | undefined {
    return ensure(this.byWeight, weight.op.node.name, () => this.beforeUpdate(weight));
  }

  private beforeUpdate(weight: Wire): Wire | undefined {
    const { name } = weight.op.node;
    const namesakes = this.flow.ops.filter(({ node }) => node.kind === 'weight' && node.name === name);
    const wires = namesakes.flatMap(({ outputs }) => outputs);
    if (!wires.some((wire) => forwardReaders(wire).length > 0 || this.flow.isResult(wire))) return undefined;
    const updates = wires.flatMap((wire) =>
      wire.readers.filter(
        ({ node, operands }) => node.pass === 'optimizer' && node.overwrites.some((i) => operands[i]?.base === wire),
      ),
    );
    const [path, found] = [new Set(updates), new Array<Wire>()];
    const own = shapeOf(weight);
    for (const { operands } of path) {
      for (const operand of operands.filter(({ shape }) => shape && own && sameShape(shape, own))) {
        const { node } = operand.op;
        if (node.kind === 'carried' || (isOperator(node) && node.pass === 'backward')) found.push(operand);
        else if (isOperator(node) && node.pass === 'optimizer') path.add(operand.op);
      }
    }
    const gradient = only(found);
    return gradient && !this.isAnothers(gradient, weight) ? gradient : undefined;
  }

  /**
   * A script can hand its optimizer the gradients in another order than the weights. A product's gradient shows whose
   * it is: it reads the other factor, perhaps transposed.
   */
  private isAnothers(gradient: Wire, weight: Wire): boolean {
    const isForward = ({ op }: Wire): boolean => op.node.pass === 'forward' && !op.fixed;
    const factors = gradient.base.op.operands
      .flatMap((wire) => (this.flow.roleOf(wire.op) === 'transpose' && !isForward(wire) ? wire.op.operands : [wire]))
      .map(({ base }) => base)
      .filter(isForward);
    const partners = factors
      .flatMap(forwardReaders)
      .flatMap(({ operands }) => operands.filter((wire) => hasSizeOf(wire, weight)))
      .flatMap(({ op }) => op.weights);
    return partners.length > 0 && partners.every(({ name }) => name !== weight.op.node.name);
  }

  private ofActivation(wire: Wire): Wire | undefined {
    return this.enteringMaker(wire) ?? this.passedToOperand(wire) ?? this.fromReaders(wire);
  }

  /** What the wire's only reader hands back, or else the sum of one term for each of its readers. */
  private fromReaders(wire: Wire): Wire | undefined {
    const readers = forwardReaders(wire);
    if (this.flow.isResult(wire)) return undefined;
    if (readers.length === 1) return this.leavingReader(wire) ?? this.throughSum(wire, readers[0]!);
    const terms = readers.flatMap((reader) => this.leavingReader(wire, reader) ?? []);
    const uses = readers.flatMap(({ operands }) => operands.filter(({ base }) => base === wire));
    const sums = terms[0]?.readers.filter(
      (op) =>
        this.flow.roleOf(op) === 'gradient-sum' &&
        op.operands.length === uses.length &&
        terms.every((term) => op.operands.some(({ base }) => base === term)),
    );
    return only(sums ?? [])?.outputs[0];
  }

  /** The gradient of a sum is that of its result, for each operand of the result's shape. */
  private isSum(op: Op): boolean {
    const role = this.flow.roleOf(op);
    return role === 'sum' || role === 'gradient-sum';
  }

  private throughSum(wire: Wire, reader: Op): Wire | undefined {
    const [sum] = reader.outputs;
    const isAddedOnce = this.isSum(reader) && reader.operands.filter(({ base }) => base === wire).length === 1;
    return isAddedOnce && sum && hasSizeOf(sum, wire) ? (this.enteringMaker(sum) ?? this.fromReaders(sum)) : undefined;
  }

  /** The backward operators of one forward operator, if none of them could be another's. */
  private partsOf(forward: Op): Set<Op> | undefined {
    const parts = this.parts().get(forward) ?? [];
    return parts.length && parts.every((op) => this.links().get(op)?.length === 1) ? new Set(parts) : undefined;
  }

  /** The one backward value that the gradient of the wire's own operator starts from. */
  private enteringMaker(wire: Wire): Wire | undefined {
    const parts = this.partsOf(wire.op);
    const used = wire.op.outputs.filter((output) => forwardReaders(output).length > 0);
    if (!parts || used.some((output) => output !== wire)) return undefined;
    const entering = [...parts]
      .flatMap(({ operands }) => operands.map(({ base }) => base))
      .filter(({ op }) => op.node.pass === 'backward' && isOperator(op.node) && !parts.has(op));
    const found = only(entering);
    return found && hasSizeOf(found, wire) && this.comesFromLater(found.op, wire.op) ? found : undefined;
  }

  /** An operator that nothing links could be the first of this very gradient, unless it only adds gradients up. */
  private comesFromLater(backward: Op, forward: Op): boolean {
    const links = this.links().get(backward) ?? [];
    return links.length ? links.every(({ id }) => id > forward.id) : this.isSum(backward);
  }

  /** A sum hands its gradient on unchanged, so an operand that nothing else reads has the same one. */
  private passedToOperand(wire: Wire): Wire | undefined {
    if (!this.isSum(wire.op)) return undefined;
    const { operands } = wire.op;
    for (const { base } of operands) {
      const isAddedOnce = operands.filter((other) => other.base === base).length === 1;
      if (!isAddedOnce || !hasSizeOf(base, wire) || forwardReaders(base).length > 1) continue;
      const found = this.enteringMaker(base) ?? this.passedToOperand(base);
      if (found) return found;
    }
    return undefined;
  }

  /** The one value of the wire's size that the gradient of a reader hands on. */
  private leavingReader(wire: Wire, reader = only(forwardReaders(wire))): Wire | undefined {
    const parts = reader && this.flow.runs.length === 1 ? this.partsOf(reader) : undefined;
    const rivals = reader?.operands.filter((operand) => !operand.isConstant && hasSizeOf(operand, wire));
    if (!parts || rivals?.length !== 1 || this.flow.isResult(wire)) return undefined;
    const leaving = [...parts]
      .flatMap(({ outputs }) => outputs.filter((output) => output === output.base))
      .filter(({ readers }) => !readers.some((op) => parts.has(op)));
    const isSummed = (op: Op): boolean => this.flow.roleOf(op) === 'gradient-sum' && forwardReaders(wire).length > 1;
    const handsOn = (output: Wire): boolean =>
      this.flow.isResult(output) ||
      output.readers.some(
        (op) => isSummed(op) || op.node.pass === 'optimizer' || this.links().get(op)?.includes(wire.op),
      );
    return only(leaving.filter((output) => hasSizeOf(output, wire) && handsOn(output)));
  }
}
