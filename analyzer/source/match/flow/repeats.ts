/**
 * Around an in-place operator the compiler runs the forward pass twice: once for the result, and once more for the
 * backward pass to read. Python saw only the first.
 */
import { groupBy } from '../../../common/collections';
import { isOperator, type Literal } from '../../../run/graph';
import type { Op, Wire } from './wire';

const isForward = ({ node }: Op): boolean => isOperator(node) && node.pass === 'forward';

/** For each operator that the results do not need, the needed one whose work it repeats. */
export function findRepeats(
  ops: readonly Op[],
  results: Iterable<Wire>,
  literal: (wire: Wire) => Literal | undefined,
): Map<Op, Op> {
  const needed = new Set([...results].map(({ op }) => op).filter(isForward));
  for (const op of needed) for (const { op: source } of op.operands) if (isForward(source)) needed.add(source);
  const repeats = new Map<Op, Op>();
  const spare = ops.filter((op) => isForward(op) && !needed.has(op));
  if (spare.length === 0 || ![...needed].some(({ node }) => node.overwrites.length > 0)) return repeats;

  const operand = (wire: Wire): string =>
    wire.isConstant
      ? JSON.stringify([literal(wire), wire.shape])
      : `${(repeats.get(wire.op) ?? wire.op).id}:${wire.slot}`;
  const work = ({ node, operands }: Op): string => `${node.type}(${operands.map(operand).join(' ')})`;
  const place = ({ node }: Op): string =>
    String(node.stacks.flat().flatMap(({ line, column, library }) => (library ? [] : `${line}:${column}`)));
  const originals = groupBy(needed, work);
  for (const op of spare) {
    const original = originals.get(work(op))?.find((candidate) => place(candidate) === place(op));
    if (original) repeats.set(op, original);
  }
  return repeats;
}
