/** The short texts that stand for nodes, shapes and attributes in the panel. */
import { isOperator, type GraphNode, type Literal, type TensorType } from '../run/graph';
import { formatShape } from '../tensor/format';
import type { Shape } from '../tensor/types';

export function nodeTitle(node: GraphNode): string {
  if (isOperator(node) || (node.kind === 'bookkeeping' && node.inputs.length > 0)) return node.type;
  return node.kind === 'constant' ? 'constant' : (node.variable ?? node.name);
}

/** Such as `4×8`, with `?` for a dynamic size. */
export function shortShape(shape: Shape | undefined): string | undefined {
  if (shape?.length === 0) return 'scalar';
  return shape?.map((size) => (size < 0 ? '?' : size)).join('×');
}

/** Such as `float32 (4, 8)`, as far as it is known. */
export function typeText({ dtype, shape }: TensorType = {}): string {
  return [dtype, shape && formatShape(shape)].filter((part) => part !== undefined).join(' ');
}

/** A literal as Python writes it. */
export function literalText(literal: Literal): string {
  if (literal === null) return 'None';
  if (typeof literal === 'boolean') return literal ? 'True' : 'False';
  if (typeof literal === 'string') return `'${literal}'`;
  if (typeof literal === 'number') return String(literal);
  return `(${literal.map(literalText).join(', ')}${literal.length === 1 ? ',' : ''})`;
}
