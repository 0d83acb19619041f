/** The tree of groups that the panel draws for a graph, with the data flow between its leaves. */
import { isOperator, type Graph, type GraphNode, type Pass, type Port } from '../../analyzer/run/graph';
import type { Placement } from '../../analyzer/source/program';
import { ROOT_GROUP, type ItemPath } from '../../webview/graph/protocol';

/** A group with more children than this is cut into parts, so that no reply or layout grows with the graph. */
export const MOST_CHILDREN = 200;

/** Groups start open only while the first picture has fewer items than this. */
const FIRST_PICTURE_ITEMS = 16;

export interface Flow {
  readonly port: Port;
  readonly from: Leaf;
  readonly to: Leaf;
}

export interface Leaf {
  readonly kind: 'operator' | 'input' | 'result';
  readonly id: string;
  readonly node: GraphNode;
  readonly pass: Pass;
  readonly incoming: Flow[];
  readonly outgoing: Flow[];
  parent?: Group;
  /** The cell that consists of this leaf alone. */
  cell?: string;
}

export interface Group {
  readonly kind: 'group';
  readonly id: string;
  title: string;
  className?: string;
  children: Member[];
  parent?: Group;
  operators: number;
  startsOpen: boolean;
}

export type Member = Leaf | Group;

export class Outline {
  readonly groups = new Map<string, Group>();
  private readonly leaves = new Map<GraphNode, Leaf>();
  private readonly root = this.newGroup(ROOT_GROUP, '');

  constructor(graph: Graph, groupsOf: (node: GraphNode) => Placement['groups']) {
    const passes = this.collect(graph, groupsOf);
    const cells = [...this.groups.values()].filter((group) => group !== this.root && !passes.includes(group));
    for (const cell of cells.reverse()) this.simplify(cell);
    for (const pass of passes) {
      this.summarise(pass);
      this.unwrap(pass);
    }
    this.root.children = passes.length === 1 ? passes.flatMap((pass) => pass.children) : passes;
    for (const child of this.root.children) child.parent = this.root;
    openMainPath(passes[0]);
  }

  /** Absent for a node that is not drawn. */
  pathOf(node: GraphNode): ItemPath | undefined {
    const path: string[] = [];
    for (let member: Member | undefined = this.leaves.get(node); member?.parent; member = member.parent) {
      path.unshift(member.id);
    }
    return path.length > 0 ? path : undefined;
  }

  /** Files every drawn node under its pass and cells. Returns the groups of the passes that have any. */
  private collect(graph: Graph, groupsOf: (node: GraphNode) => Placement['groups']): Group[] {
    const passes = {
      forward: this.newGroup('forward', 'Forward'),
      backward: this.newGroup('backward', 'Backward'),
      optimizer: this.newGroup('optimizer', 'Optimizer'),
    };
    const cells = new Map<string, Group>();
    for (const node of graph.nodes) {
      if (isOperator(node)) {
        let parent = passes[node.pass];
        for (const { key, label, className } of groupsOf(node)) {
          const name = `${parent.id}/${key}`;
          const cell = cells.get(name) ?? adopt(parent, this.newGroup(`g${cells.size}`, label, className));
          cells.set(name, cell);
          parent = cell;
        }
        const leaf = adopt(parent, newLeaf('operator', `n${node.index}`, node, node.pass));
        this.leaves.set(node, leaf);
        for (const port of node.operands) this.connect(port, leaf);
      } else if ((node.kind === 'input' || node.kind === 'carried') && node.consumers.length > 0) {
        const pass = earliestPass(node.consumers);
        this.leaves.set(node, adopt(passes[pass], newLeaf('input', `n${node.index}`, node, pass)));
      }
    }
    graph.results.forEach((port, position) => {
      const producer = this.leaves.get(port.node);
      if (!producer) return;
      this.connect(port, adopt(passes[producer.pass], newLeaf('result', `r${position}`, port.node, producer.pass)));
    });
    return Object.values(passes).filter((pass) => pass.children.length > 0);
  }

  private connect(port: Port, to: Leaf): void {
    const from = this.leaves.get(port.node);
    if (!from) return;
    const flow = { port, from, to };
    from.outgoing.push(flow);
    to.incoming.push(flow);
  }

  /** A frame around one thing says nothing, so such a cell becomes a caption, or merges with the cell inside it. */
  private simplify(cell: Group): void {
    this.summarise(cell);
    const only = cell.children[0];
    if (!only || cell.children.length > 1 || !cell.parent) return;
    if (only.kind === 'group') only.title = `${cell.title} › ${only.title}`;
    else only.cell = only.cell ? `${cell.title} › ${only.cell}` : cell.title;
    only.parent = cell.parent;
    this.groups.delete(cell.id);
  }

  /** A cell that holds all of a pass's operators shares the pass's frame. */
  private unwrap(pass: Group): void {
    const wrapper = pass.children.find((child) => child.kind === 'group' && child.operators === pass.operators);
    if (wrapper?.kind !== 'group') return;
    pass.className = wrapper.className;
    pass.children = pass.children.flatMap((child) => (child === wrapper ? wrapper.children : [child]));
    for (const child of wrapper.children) child.parent = pass;
    this.groups.delete(wrapper.id);
  }

  /** Settles a group's children and counts its operators. The groups inside it must have been simplified. */
  private summarise(group: Group): void {
    group.children = group.children.flatMap((child) =>
      child.kind === 'group' && !this.groups.has(child.id) ? child.children : [child],
    );
    group.operators = countOperators(group.children);
    while (group.children.length > MOST_CHILDREN) {
      const members = group.children;
      const parts = Math.ceil(members.length / MOST_CHILDREN);
      group.children = [];
      for (let index = 0; index < parts; index++) {
        const part = adopt(group, this.newGroup(`${group.id}.${parts}.${index}`, `Part ${index + 1} of ${parts}`));
        for (const member of members.slice(index * MOST_CHILDREN, (index + 1) * MOST_CHILDREN)) adopt(part, member);
        part.operators = countOperators(part.children);
      }
    }
  }

  private newGroup(id: string, title: string, className?: string): Group {
    const group: Group = { kind: 'group', id, title, className, children: [], operators: 0, startsOpen: false };
    this.groups.set(id, group);
    return group;
  }
}

function newLeaf(kind: Leaf['kind'], id: string, node: GraphNode, pass: Pass): Leaf {
  return { kind, id, node, pass, incoming: [], outgoing: [] };
}

function adopt<Child extends Member>(parent: Group, child: Child): Child {
  child.parent = parent;
  parent.children.push(child);
  return child;
}

function earliestPass(nodes: readonly GraphNode[]): Pass {
  return (['forward', 'backward'] as const).find((pass) => nodes.some((node) => node.pass === pass)) ?? 'optimizer';
}

function countOperators(members: readonly Member[]): number {
  return members.reduce(
    (count, member) => count + (member.kind === 'group' ? member.operators : Number(member.kind === 'operator')),
    0,
  );
}

/** Opens the first pass, then each cell that holds most of what is around it: that is the model inside its wrappers. */
function openMainPath(firstPass: Group | undefined): void {
  let shown = 0;
  for (let group = firstPass; group && shown < FIRST_PICTURE_ITEMS;) {
    group.startsOpen = true;
    shown += group.children.length;
    const half = group.operators / 2;
    group = group.children.find((child): child is Group => child.kind === 'group' && child.operators > half);
  }
}
