/** What the panel says about one node. No elements are read here. */
import type { TensorAddress } from '../../protocol/pages/addresses';
import type { NodeDetails, TensorEntry } from '../../protocol/pages/details';
import { isOperator, type GraphNode, type Port } from '../run/graph';
import { knownFacts } from '../tensor/summary';
import type { Reading } from '../tensor/types';
import { valueId } from './edges';
import { literalText, typeText } from './labels';
import type { Subject } from './subject';

export function nodeDetails(subject: Subject, node: GraphNode): NodeDetails {
  const { outline } = subject;
  const { location, certain, forward } = subject.place(node);
  const isBookkeeping = node.kind === 'bookkeeping';
  const read = isBookkeeping ? undefined : subject.read;
  const linkTo = (other: GraphNode) => outline.link(other);

  const entry = (side: TensorAddress['side'], index: number, port: Port, linked: readonly GraphNode[]): TensorEntry => {
    const address = { node: node.index, side, index };
    const when = side === 'updated' ? 'after the step' : 'before the step';
    const base = { address, value: valueId(port), label: node.kind === 'weight' && read ? when : String(index) };
    const { literal } = port.node;
    if (literal !== undefined) return { ...base, links: [], content: { kind: 'literal', text: literalText(literal) } };
    const reading = read?.(address);
    const type = typeText({
      ...port.node.outputs[port.slot],
      ...(reading && reading.kind !== 'missing' && knownFacts(reading)),
    });
    return { ...base, type, links: linked.map(linkTo), content: contentOf(reading) };
  };
  const readersOf = (slot: number) =>
    isBookkeeping
      ? outline.wiring.readersOf(node)
      : node.consumers.filter(({ operands }) => operands.some((port) => port.node === node && port.slot === slot));

  const sources = isBookkeeping ? outline.wiring.sourcesOf(node) : node.operands;
  const outputs = node.outputs.map((_, slot) => entry('output', slot, { node, slot }, readersOf(slot)));
  if (node.kind === 'weight' && read) outputs.push(entry('updated', 0, { node, slot: 0 }, []));
  return {
    ...linkTo(node),
    name: node.name,
    isOperator: isOperator(node),
    location,
    certain,
    forward: forward && linkTo(forward),
    backward: backwardOf(subject, node).map(linkTo),
    attributes: Object.entries(node.attributes).map(([name, value]) => ({ name, text: literalText(value) })),
    inputs: sources.map((port, position) => entry('input', position, port, [port.node])),
    outputs,
  };
}

function backwardOf(subject: Subject, node: GraphNode): GraphNode[] {
  if (node.pass !== 'forward' || !isOperator(node)) return [];
  const { nodes } = subject.outline.wiring.graph;
  return nodes.filter(
    (other) => other.pass === 'backward' && isOperator(other) && subject.place(other).forward === node,
  );
}

function contentOf(reading: Reading | undefined): TensorEntry['content'] {
  if (!reading) return { kind: 'none' };
  if (reading.kind === 'missing') return { kind: 'missing', reason: reading.reason, damaged: reading.damaged ?? false };
  return { kind: reading.kind === 'summary' ? 'statistics' : 'elements' };
}
