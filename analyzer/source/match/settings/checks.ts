/** Compares a node's constants with the numbers in the source. This is what tells `x[:, 0]` from `x[:, 1]`. */
import type { AxisSlice } from '../../../run/dialect';
import type { Literal } from '../../../run/graph';
import type { Shape } from '../../../tensor/types';
import type { Abstract, Operation } from '../../interpret/model';
import { argumentLeaves, NONE, numberOf } from '../../interpret/values';
import type { Op, Wire } from '../flow';
import type { Search } from '../search';
import { shapeOf } from '../traced';
import { rangesText, resolveRange, select, subscriptParts } from './indexing';
import { permutation, reducedAxes } from './shapes';

/** `true`: the node is this expression's. `false`: it is not. Absent: the dump or the source does not say. */
export type Verdict = boolean | undefined;

const numbersOf = (literal: Literal | undefined): number[] => {
  if (typeof literal === 'object') return literal?.flatMap(numbersOf) ?? [];
  return typeof literal === 'number' || typeof literal === 'boolean' ? [Number(literal)] : [];
};

function close(recorded: number, written: number, wire?: Wire): boolean {
  const half = wire?.dtype === 'float16' || wire?.dtype === 'bfloat16';
  return (
    recorded === written ||
    Math.abs(recorded - written) <= (half ? 1e-2 * Math.abs(written) + 1e-7 : 1e-5 * Math.abs(written))
  );
}

export function isNumber({ flow }: Search, operand: Wire, written: number): Verdict {
  const recorded = flow.literal(operand);
  if (recorded === undefined) return undefined;
  const numbers = numbersOf(recorded);
  return numbers.length > 0 && numbers.every((number) => close(number, written, operand));
}

const recordedSlices = ({ dialect, flow }: Search, { node, operands }: Op): readonly AxisSlice[] | undefined =>
  dialect.selection(node, operands[0]?.shape?.length ?? 0, (position) => flow.literal(operands[position]));

/** Whether a node is a plain slice, although the subscript picks by a list or a tensor of positions. */
export function slicesInstead(search: Search, op: Op): boolean {
  if (search.rule?.shape !== 'index') return false;
  const [, index = NONE] = search.operation.args;
  const picks = (part: Abstract): boolean => {
    if (part.kind !== 'traced') return part.kind === 'sequence';
    const rank = shapeOf(part)?.length;
    return rank === undefined ? part.open === 'constant' && !part.mayBeConstant : rank > 0;
  };
  return subscriptParts(index).some(picks) && recordedSlices(search, op) !== undefined;
}

export function checkSettings(search: Search, op: Op): Verdict {
  const { rule, operation, flow } = search;
  const [first] = operation.args;
  const shape = (first?.kind === 'traced' ? shapeOf(first) : undefined) ?? op.operands[0]?.shape;
  if (!shape) return holdsNumbers(search, [op]) || undefined;
  const setting = flow.literal(op.operands[1]);
  const axes = numbersOf(setting).map((axis) => (axis < 0 ? axis + shape.length : axis));
  switch (rule?.shape) {
    case 'index':
      return checkSubscript(search, op, shape);
    case 'transpose':
    case 'swapaxes': {
      const written = permutation(rule.shape, operation, shape.length);
      return written?.length === axes.length ? written.join() === axes.join() : undefined;
    }
    case 'reduce':
      return setting === undefined ? undefined : checkReduction(operation, op, shape.length, axes);
    default:
      return holdsNumbers(search, [op]) || undefined;
  }
}

function checkSubscript(search: Search, op: Op, shape: Shape): Verdict {
  const read = op.operands[0]?.shape;
  const written = select(shape, search.operation.args[1] ?? NONE);
  const slices = read && recordedSlices(search, op);
  const recorded = slices && read.map((size, axis) => resolveRange(slices[axis] ?? {}, size));
  return written && recorded && rangesText(written.ranges, shape) === rangesText(recorded, read);
}

function checkReduction(operation: Operation, op: Op, rank: number, axes: readonly number[]): Verdict {
  const written = reducedAxes(operation, rank);
  if (!written || op.operands[0]?.shape?.length !== rank) return undefined;
  const recorded = axes.length ? axes.toSorted((a, b) => a - b) : [...Array(rank).keys()];
  return recorded.join() === written.join() && keepsDims(operation, op, rank);
}

function keepsDims({ keywords, args, object }: Operation, op: Op, rank: number): Verdict {
  const named = object?.kind === 'object' ? object.keywords : keywords;
  const flag = ['keepdims', 'keep_dims', 'keepdim'].map((name) => named.get(name)).find(Boolean);
  const loose = (object?.kind === 'object' ? object.args : args.slice(2)).length > 0;
  const kept = flag ? numberOf(flag) : loose ? undefined : 0;
  const made = op.outputs[0]?.shape?.length;
  return kept === undefined || made === undefined || rank === 0 ? undefined : Boolean(kept) === (made === rank);
}

/** Whether every number in the call is among the constants of these ops, and nothing in the call is unknown. */
export function holdsNumbers({ operation, flow }: Search, ops: readonly Op[]): boolean {
  const { object } = operation;
  const given: Abstract[] = [
    ...argumentLeaves(operation),
    ...(object?.kind === 'object' ? argumentLeaves(object) : []),
  ];
  if (given.some((leaf) => leaf.kind === 'unknown' || (leaf.kind === 'traced' && leaf.open === 'constant')))
    return false;
  const written = given.flatMap((leaf) =>
    leaf.kind === 'constant' && typeof leaf.value === 'number' ? [leaf.value] : [],
  );
  if (written.length === 0) return true;
  const recorded = ops.flatMap(({ operands, node }) => [
    ...operands.flatMap((operand) => numbersOf(flow.literal(operand))),
    ...Object.values(node.attributes).flatMap(numbersOf),
  ]);
  const rank = ops[0]?.operands[0]?.shape?.length ?? 0;
  return written.every((number) =>
    recorded.some((found) => close(found, number) || (number < 0 && found === number + rank)),
  );
}
