/** Tests a file that may not hold what a kernel read, by computing the kernel's results from it again. */
import { type GraphNode, typeOf } from '../../../run/graph';
import { paged } from '../../common/paged';
import type { GraphRun } from '../../../run/run';
import { elementCount, type Reading } from '../../../tensor/types';
import { channelStatistics, KERNELS, positionOf, UPDATES } from '../dialect/kernels';
import type { DumpNode } from '../graph/node';

const SAMPLES = 12;
const GOLDEN_RATIO = 0.6180339887;
/** Far above the rounding of any device, and far below what misplaced elements do. */
const GROSS_ERROR = 0.05;

const isFloat = ({ outputs }: GraphNode): boolean => /^b?float/.test(outputs[0]?.dtype ?? '');

function isContradicted(run: GraphRun, node: GraphNode): boolean {
  const kernel = isFloat(node) ? KERNELS.get(node.type) : undefined;
  const result = kernel && paged(run.output({ node, slot: 0 }));
  const [first, second, third] = result ? [0, 1, 2].map((position) => paged(run.operand(node, position))) : [];
  if (!kernel || !result || !first) return false;
  return Array.from({ length: SAMPLES }, (_, i) => ((i + 1) * GOLDEN_RATIO) % 1).some((share) => {
    const index = Math.floor(share * elementCount(result.shape));
    const terms = kernel(node, positionOf(index, result.shape), first, second, third) ?? [NaN];
    const error = Math.abs(terms.reduce((sum, term) => sum + term, 0) - result.at(index));
    const size = Math.sqrt(terms.reduce((sum, term) => sum + term * term, result.at(index) ** 2));
    return Number.isFinite(error) && error > GROSS_ERROR * size + 1e-6;
  });
}

/** Whether the first known kernel that reads an input gave other results than the order in its files would. */
export function contradictsOrder(run: GraphRun, input: GraphNode): boolean {
  const { shape = [-1, -1] } = typeOf({ node: input, slot: 0 });
  if (shape.filter((size) => size !== 1).length < 2) return false;
  const readers = new Set(input.consumers);
  for (const { kind, consumers } of readers) if (kind === 'view') for (const next of consumers) readers.add(next);
  const reader = [...readers].find((node) => node.kind === 'kernel' && KERNELS.has(node.type) && isFloat(node));
  return reader !== undefined && isContradicted(run, reader);
}

/** Whether an update turns the operands `before` it into the state `after` it, in every element. */
export function confirmsState(
  node: DumpNode,
  before: (position: number, source: DumpNode) => Reading | undefined,
  after: (position: number) => Reading | undefined,
): boolean {
  const update = UPDATES.get(node.type);
  if (!update) return false;
  const operands = node.operands.map(({ node: source }, position) => {
    const { literal } = source;
    return typeof literal === 'number' || typeof literal === 'boolean'
      ? { shape: [], at: () => Number(literal) }
      : paged(before(position, source));
  });
  const state = node.overwrites.map((position) => paged(after(position)));
  if (!operands.every((one) => one !== undefined) || !state.every((one) => one !== undefined)) return false;
  const isSum = node.type === 'BatchNorm';
  if (isSum && operands[0]) operands.splice(0, 2, ...channelStatistics(operands[0]));
  const tolerance = node.outputs[0]?.dtype?.endsWith('float16') ? 1e-2 : 2e-5;
  const sizes = operands.map(({ shape }) => elementCount(shape));
  for (let index = 0; index < (sizes[0] ?? 0); index++) {
    const old = operands.map((operand, position) => operand.at(index % (sizes[position] ?? 1)));
    const agrees = update(old, node).every((expected, i) => {
      const [was = NaN, found = NaN] = [old[node.overwrites[i] ?? 0], state[i]?.at(index)];
      if (!Number.isFinite(found)) return !Number.isFinite(Math.fround(expected));
      return Math.abs(found - expected) <= tolerance * (Math.abs(was) + Math.abs(found)) + (isSum ? 1e-6 : 1e-36);
    });
    if (!agrees) return false;
  }
  return true;
}
