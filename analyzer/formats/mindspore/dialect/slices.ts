/** What MindSpore's slicing nodes take from each axis. */
import type { AxisSlice } from '../../../run/dialect';
import type { GraphNode, Literal } from '../../../run/graph';

type Operand = (position: number) => Literal | undefined;

const MASKS = ['begin_mask', 'end_mask', 'ellipsis_mask', 'new_axis_mask', 'shrink_axis_mask'];

const numbers = (literal: Literal | undefined): number[] | undefined =>
  literal === undefined || literal === null
    ? undefined
    : (typeof literal === 'object' ? literal : [literal]).map(Number);

const position = (index: number): AxisSlice => ({ start: index, stop: index === -1 ? undefined : index + 1 });

function alongAxis(rank: number, axis: number, slice: AxisSlice): AxisSlice[] {
  return Array.from({ length: rank }, (_, i) => (i === (axis + rank) % rank ? slice : {}));
}

/** Old versions keep the masks, and sometimes the bounds, as attributes. */
function stridedSlice({ attributes }: GraphNode, rank: number, operand: Operand): AxisSlice[] | undefined {
  const [begin, end, strides] = ['begin', 'end', 'strides'].map((name, i) =>
    numbers(operand(i + 1) ?? attributes[name]),
  );
  if (!begin || !end || !strides || strides.includes(0)) return undefined;
  const [noBegin = 0, noEnd = 0, ellipsis = 0, newAxis = 0, shrink = 0] = MASKS.map((name, i) =>
    Number(operand(i + 4) ?? attributes[name] ?? 0),
  );
  const has = (mask: number, i: number): boolean => Boolean((mask >> i) & 1);
  const named = begin.filter((_, i) => !has(ellipsis, i) && !has(newAxis, i)).length;
  return begin.flatMap((start, i): AxisSlice[] => {
    if (has(ellipsis, i)) return Array.from({ length: rank - named }, () => ({}));
    if (has(newAxis, i)) return [];
    if (has(shrink, i)) return [position(start)];
    return [{ start: has(noBegin, i) ? undefined : start, stop: has(noEnd, i) ? undefined : end[i], step: strides[i] }];
  });
}

export function selection(node: GraphNode, rank: number, operand: Operand): AxisSlice[] | undefined {
  if (node.type === 'StridedSlice') return stridedSlice(node, rank, operand);
  const [first, second, third, fourth] = [1, 2, 3, 4]
    .map(operand)
    .map((literal) => (typeof literal === 'number' ? literal : undefined));
  if (first === undefined || second === undefined) return undefined;
  if (node.type.startsWith('SelectExt')) return alongAxis(rank, first, position(second));
  if (node.type === 'Gather') return alongAxis(rank, second, position(first));
  return node.type.startsWith('SliceExt') && fourth
    ? alongAxis(rank, first, { start: second, stop: third, step: fourth })
    : undefined;
}
