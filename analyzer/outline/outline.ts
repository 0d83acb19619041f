/** The tree of groups that the panel draws for a graph. */
import type { ItemPath, NodeLink } from '../../protocol/pages/addresses';
import { ROOT_GROUP, type OutlineOptions } from '../../protocol/pages/graph';
import { UserError } from '../common/errors';
import { ensure, groupBy } from '../common/collections';
import type { Graph, GraphNode } from '../run/graph';
import { Arranger } from './arrange';
import { Group, idOf, type Member } from './group';
import { nodeTitle } from './labels';
import { dataWiring, isInput, SECTIONS, recordedWiring, type Wiring } from './wiring';

/** Groups start open only while the first picture has fewer items than this. */
const FIRST_PICTURE_ITEMS = 16;

const PASS_TITLES = {
  forward: 'Forward',
  'second forward': 'Forward again',
  backward: 'Backward',
  optimizer: 'Optimizer',
};

export class Outline {
  readonly root: Group;
  private readonly spines = new Map<Group, Set<Group>>();

  constructor(
    readonly wiring: Wiring,
    folds: boolean,
  ) {
    const arranger = new Arranger(wiring, folds);
    const drawn = wiring.graph.nodes.filter((node) => wiring.isDrawn(node));
    const byPass = groupBy(drawn, (node) => wiring.sectionOf(node));
    const passes = SECTIONS.flatMap((pass) => {
      const nodes = byPass.get(pass);
      return nodes ? [arranger.pass({ title: PASS_TITLES[pass], pass }, nodes)] : [];
    });
    this.root = passes.length === 1 ? passes[0]! : new Group({ title: '', depth: 0 }, drawn, () => passes);
    this.root.id = ROOT_GROUP;
  }

  group(id: string): Group {
    const [first, ...positions] = id.split('.');
    let member: Member | undefined = first === ROOT_GROUP ? this.root : undefined;
    for (const position of positions)
      member = member?.kind === 'group' ? member.members()[Number(position)] : undefined;
    if (member?.kind !== 'group') throw new UserError(`The graph has no group ${id}.`);
    return member;
  }

  node(index: number): GraphNode {
    return nodeOf(this.wiring.graph, index);
  }

  /** The group or node that an item stands for. The mark of a result stands for neither. */
  member(id: string): Member | undefined {
    if (id.startsWith(ROOT_GROUP)) return this.group(id);
    return id.startsWith('n') ? this.node(Number(id.slice(1))) : undefined;
  }

  /** Absent for a node that is not drawn. */
  pathOf(node: GraphNode): ItemPath | undefined {
    const path: string[] = [];
    for (let group = this.root; ;) {
      const member = group.owners().get(node);
      if (!member) return undefined;
      path.push(idOf(member));
      if (member.kind !== 'group') return path;
      group = member;
    }
  }

  link(node: GraphNode): NodeLink {
    return { node: node.index, title: nodeTitle(node), pass: this.wiring.sectionOf(node), path: this.pathOf(node) };
  }

  /** The first pass starts open, and so does in any pass each cell that holds most of what is around it. */
  startsOpen(group: Group): boolean {
    const { root } = this;
    if (group.heading.pass) return group === root.members()[0];
    const pass = root.heading.pass ? root : this.group(group.id.split('.', 2).join('.'));
    return ensure(this.spines, pass, () => spineOf(pass)).has(group);
  }
}

/** The groups that lead from a pass to the model inside its wrappers. */
function spineOf(pass: Group): Set<Group> {
  const spine = new Set([pass]);
  let shown = 0;
  for (const group of spine) {
    const members = group.members();
    const main = members.find((member) => member.kind === 'group' && 2 * member.nodes.length > group.nodes.length);
    shown += members.length;
    if (main?.kind !== 'group' || main.heading.isPart || shown >= FIRST_PICTURE_ITEMS) break;
    const isAll = members.every((member) => member === main || (member.kind !== 'group' && isInput(member)));
    if (isAll || (!main.heading.repeats && !uniformClass(main))) spine.add(main);
  }
  return spine;
}

export function nodeOf(graph: Graph, index: number): GraphNode {
  const node = graph.nodes[index];
  if (!node) throw new UserError(`Graph ${graph.id} has no node ${index}.`);
  return node;
}

/** The class and number of a group's blocks, if it holds several of one class and nothing else, as a list does. */
export function uniformClass(group: Group): { className: string; repeats: number } | undefined {
  const classes = new Set<string | undefined>();
  let repeats = 0;
  const pending = [group];
  for (const next of pending) {
    for (const member of next.members()) {
      if (member.kind !== 'group') return undefined;
      if (member.heading.isPart) {
        pending.push(member);
      } else {
        classes.add(member.heading.className);
        repeats += member.heading.repeats ?? 1;
      }
      if (classes.size > 1) return undefined;
    }
  }
  const [className] = classes;
  return className !== undefined && repeats > 1 ? { className, repeats } : undefined;
}

/** Gives a graph's outline for any options, and makes each only once. */
export function outlinesOf(graph: Graph, cellsOf: Wiring['cellsOf']): (options: OutlineOptions) => Outline {
  const data = dataWiring(graph, cellsOf);
  const made = new Map<string, Outline>();
  return ({ bookkeeping = false, unfolded = false }) =>
    ensure(made, `${bookkeeping} ${unfolded}`, () => new Outline(bookkeeping ? recordedWiring(data) : data, !unfolded));
}
