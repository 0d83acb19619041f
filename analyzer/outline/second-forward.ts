/**
 * Around an in-place operator, such as batch normalisation in training, the compiler runs the forward pass twice: once
 * for the result, and once more for the backward pass to read. Drawn together, the two would double every layer.
 */
import { isOperator, type Graph, type GraphNode, type Port } from '../run/graph';

const isForward = (node: GraphNode): boolean => isOperator(node) && node.pass === 'forward';

/** The forward operators that the results do not need, and that do the very work of one that they do need. */
export function secondForward({ nodes, results }: Graph): ReadonlySet<GraphNode> {
  const originals = new Map<GraphNode, GraphNode>();
  if (!nodes.some((node) => node.overwrites.length > 0 && isForward(node))) return new Set();
  const needed = new Set(results.map(({ node }) => node).filter(isForward));
  for (const { operands } of needed) for (const { node } of operands) if (isForward(node)) needed.add(node);

  const operand = ({ node, slot }: Port): string =>
    node.kind === 'constant'
      ? JSON.stringify([node.literal, node.outputs[slot]])
      : `${(originals.get(node) ?? node).index}:${slot}`;
  const work = ({ type, operands }: GraphNode): string => [type, ...operands.map(operand)].join(' ');
  const done = new Map([...needed].map((node) => [work(node), node]));
  for (const node of nodes) {
    const original = isForward(node) && !needed.has(node) && done.get(work(node));
    if (original) originals.set(node, original);
  }
  return new Set(originals.keys());
}
