/** One group of an outline as the panel draws it: its members, and the values that flow between them. */
import { ALL_VALUES, type BorderItem, type GroupContents, type Item } from '../../protocol/pages/graph';
import { ensure } from '../common/collections';
import { isOperator, type GraphNode, type Port } from '../run/graph';
import { Edges, valueId } from './edges';
import { idOf, type Group, type Member } from './group';
import { nodeTitle, shortShape } from './labels';
import { uniformClass, type Outline } from './outline';
import { isInput, type Wiring } from './wiring';

/** More values than this share one inlet, outlet or result. */
const MOST_PORTS = 6;

/** The blocks of a larger group are not counted until it is opened, since that takes as long as opening it. */
const MOST_NODES_SURVEYED = 5000;

interface Crossing {
  readonly port: Port;
  readonly member: Member;
}

export function groupContents(outline: Outline, group: Group): GroupContents {
  const { wiring } = outline;
  const owners = group.owners();
  const edges = new Edges();
  const entering: Crossing[] = [];
  const leaving: Crossing[] = [];
  const isPeer = (node: GraphNode, other: GraphNode) =>
    wiring.isDrawn(other) && wiring.sectionOf(other) === wiring.sectionOf(node);

  for (const node of group.nodes) {
    const member = owners.get(node)!;
    for (const port of wiring.sourcesOf(node)) {
      const source = owners.get(port.node);
      if (source && source !== member) edges.add(idOf(source), idOf(member), port);
      else if (!source && isPeer(node, port.node)) entering.push({ port, member });
    }
    for (const reader of wiring.readersOf(node)) {
      if (owners.get(reader) || !isPeer(node, reader)) continue;
      for (const port of wiring.sourcesOf(reader)) if (port.node === node) leaving.push({ port, member });
    }
  }
  const returned = wiring.graph.results.flatMap((port) => {
    const member = owners.get(port.node);
    return member ? [{ port, member }] : [];
  });

  const extras = new Map<string, Item>();
  const border = (kind: BorderItem['kind'], crossings: readonly Crossing[]): void => {
    const bundled = new Set(crossings.map(({ port }) => valueId(port))).size > MOST_PORTS;
    for (const { port, member } of crossings) {
      const value = bundled ? ALL_VALUES : valueId(port);
      const id = `${group.id}/${kind}/${value}`;
      ensure(extras, id, () => ({ kind, id, value }));
      if (kind === 'inlet') edges.add(id, idOf(member), port);
      else edges.add(idOf(member), id, port);
    }
  };
  border('inlet', entering);
  const { pass } = group.heading;
  if (group !== outline.root || pass) border('outlet', pass ? leaving : leaving.concat(returned));
  (pass ? returned : []).forEach(({ port, member }, position) => {
    const bundled = returned.length > MOST_PORTS;
    const id = `${pass}-result${bundled ? '' : position}`;
    const title = bundled ? `${returned.length} results` : 'result';
    ensure(extras, id, (): Item => ({ kind: 'result', id, node: port.node.index, title, weights: [] }));
    edges.add(idOf(member), id, port);
  });

  const items = group
    .members()
    .map((member) =>
      member.kind === 'group' ? groupItem(outline, member) : nodeItem(wiring, member, group.heading.depth),
    );
  return { items: [...items, ...extras.values()], edges: edges.list() };
}

function groupItem(outline: Outline, group: Group): Item {
  const { title, pass, isPart } = group.heading;
  const surveyed = !pass && !isPart && group.nodes.length <= MOST_NODES_SURVEYED;
  const { className, repeats } = (surveyed ? uniformClass(group) : undefined) ?? group.heading;
  return {
    kind: 'group',
    id: group.id,
    title,
    className: className === title ? undefined : className,
    repeats,
    isPass: pass && true,
    operators: group.nodes.reduce((count, node) => count + Number(isOperator(node)), 0),
    startsOpen: outline.startsOpen(group),
  };
}

/** The cells from `depth` on have no frames, and make the node's caption. */
export function nodeItem(wiring: Wiring, node: GraphNode, depth: number): Item {
  const cells = wiring.cellsOf(node).slice(depth);
  return {
    kind: isInput(node) ? 'input' : isOperator(node) ? 'operator' : 'bookkeeping',
    id: idOf(node),
    node: node.index,
    title: nodeTitle(node),
    type: node.type,
    cell: cells.map(({ name }) => name).join(' › ') || undefined,
    weights: weightsOf(wiring.sourcesOf(node)),
  };
}

function weightsOf(sources: readonly Port[]): string[] {
  return sources.flatMap(({ node, slot }) => {
    if (node.kind === 'weight') return [node.name];
    const shape = node.outputs[slot]?.shape;
    const isConstantTensor = node.kind === 'constant' && node.literal === undefined;
    return isConstantTensor && shape?.some((size) => size > 1) ? [`constant ${shortShape(shape)}`] : [];
  });
}
