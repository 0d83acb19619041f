/** What the panel says about one node. No elements are read here. */
import { UserError } from '../../analyzer/errors';
import type { GraphNode, Port } from '../../analyzer/run/graph';
import type { GraphRun } from '../../analyzer/run/run';
import type { Program } from '../../analyzer/source/program';
import type { Reading } from '../../analyzer/tensor/types';
import type { NodeDetails, NodeLink, TensorAddress, TensorEntry } from '../../webview/graph/protocol';
import { literalText, nodeTitle, typeText } from './labels';
import type { Outline } from './outline';

export function nodeOf({ graph }: GraphRun, index: number): GraphNode {
  const node = graph.nodes[index];
  if (!node) throw new UserError(`Graph ${graph.id} has no node ${index}.`);
  return node;
}

export function readTensor(run: GraphRun, address: TensorAddress): Reading {
  const { side, index } = address;
  const node = nodeOf(run, address.node);
  if (side === 'input' && node.operands[index]) return run.operand(node, index);
  if (side === 'output' && node.outputs[index]) return run.output({ node, slot: index });
  if (side === 'updated' && node.kind === 'weight') return run.updated(node);
  throw new UserError(`${node.name} has no ${side} ${index}.`);
}

export function nodeDetails(program: Program, outline: Outline, run: GraphRun, node: GraphNode): NodeDetails {
  const { location, certain, forward } = program.placement(run.call.step.rank, run.graph, node, run);
  const linkTo = (other: GraphNode): NodeLink => ({
    node: other.index,
    title: nodeTitle(other),
    pass: other.pass,
    path: outline.pathOf(other),
  });
  const entry = (side: TensorAddress['side'], index: number, port: Port, linked: readonly GraphNode[]): TensorEntry => {
    const address = { node: node.index, side, index };
    const label = node.kind !== 'weight' ? String(index) : side === 'updated' ? 'after the step' : 'before the step';
    const { literal } = port.node;
    if (literal !== undefined)
      return { address, label, links: [], content: { kind: 'literal', text: literalText(literal) } };
    const reading = readTensor(run, address);
    const type = typeText(reading.kind === 'missing' ? port.node.outputs[port.slot] : reading);
    return { address, label, type, links: linked.map(linkTo), content: contentOf(reading) };
  };
  const readersOf = (slot: number) =>
    node.consumers.filter(({ operands }) => operands.some((port) => port.node === node && port.slot === slot));

  const outputs = node.outputs.map((_, slot) => entry('output', slot, { node, slot }, readersOf(slot)));
  if (node.kind === 'weight') outputs.push(entry('updated', 0, { node, slot: 0 }, []));
  return {
    ...linkTo(node),
    name: node.name,
    location,
    certain,
    forward: forward && linkTo(forward),
    attributes: Object.entries(node.attributes).map(([name, value]) => ({ name, text: literalText(value) })),
    inputs: node.operands.map((port, position) => entry('input', position, port, [port.node])),
    outputs,
  };
}

function contentOf(reading: Reading): TensorEntry['content'] {
  if (reading.kind === 'missing') return { kind: 'missing', reason: reading.reason, damaged: reading.damaged ?? false };
  return { kind: reading.kind === 'summary' ? 'statistics' : 'elements' };
}
