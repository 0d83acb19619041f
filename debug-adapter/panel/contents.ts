/** One group of an outline as the panel draws it: its direct children, and the values that flow between them. */
import type { GraphNode, Port } from '../../analyzer/run/graph';
import type { BorderItem, Edge, GroupContents, Item } from '../../webview/graph/protocol';
import { nodeTitle, shortShape } from './labels';
import type { Group, Leaf, Member } from './outline';

export function groupContents(group: Group): GroupContents {
  const owners = leafOwners(group);
  const borders = new Map<string, BorderItem>();
  const edges = new Map<string, Edge & { values: Edge['values'][number][] }>();
  const drawn = new Set<string>();

  const border = (kind: BorderItem['kind'], port: Port): string => {
    const value = valueId(port);
    const id = `${group.id}/${kind}/${value}`;
    borders.set(id, { kind, id, value });
    return id;
  };
  const link = (from: string, to: string, port: Port): void => {
    const pair = `${from} ${to}`;
    const id = valueId(port);
    if (from === to || drawn.has(`${pair} ${id}`)) return;
    drawn.add(`${pair} ${id}`);
    const edge = edges.get(pair) ?? { from, to, values: [] };
    edge.values.push({ id, shape: shortShape(port.node.outputs[port.slot]?.shape) });
    edges.set(pair, edge);
  };

  for (const [leaf, owner] of owners) {
    for (const { from, port } of leaf.incoming) {
      const source = owners.get(from);
      if (source) link(source.id, owner.id, port);
      else if (from.pass === leaf.pass) link(border('inlet', port), owner.id, port);
    }
    for (const { to, port } of leaf.outgoing) {
      if (!owners.has(to) && to.pass === leaf.pass) link(owner.id, border('outlet', port), port);
    }
  }
  return { items: [...group.children.map(describeMember), ...borders.values()], edges: [...edges.values()] };
}

const valueId = (port: Port): string => `${port.node.index}:${port.slot}`;

/** For each leaf inside the group, the direct child that it is or is in. */
function leafOwners(group: Group): Map<Leaf, Member> {
  const owners = new Map<Leaf, Member>();
  for (const child of group.children) {
    const pending = [child];
    for (const member of pending) {
      if (member.kind === 'group') pending.push(...member.children);
      else owners.set(member, child);
    }
  }
  return owners;
}

function describeMember(member: Member): Item {
  if (member.kind === 'group') {
    const { kind, id, title, className, operators, startsOpen } = member;
    return { kind, id, title, className: className === title ? undefined : className, operators, startsOpen };
  }
  const { kind, id, node, cell } = member;
  if (kind === 'result') return { kind, id, node: node.index, title: 'result', weights: [] };
  return { kind, id, node: node.index, title: nodeTitle(node), type: node.type, cell, weights: weightsOf(node) };
}

function weightsOf(node: GraphNode): string[] {
  return node.operands.flatMap(({ node: operand, slot }) => {
    if (operand.kind === 'weight') return [operand.name];
    const shape = operand.outputs[slot]?.shape;
    const isConstantTensor = operand.kind === 'constant' && operand.literal === undefined;
    return isConstantTensor && shape?.some((size) => size > 1) ? [`constant ${shortShape(shape)}`] : [];
  });
}
