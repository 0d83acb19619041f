/** Works out the members of a group: its cells, the lists that hold them, folded repeats, and parts. */
import { ensure } from '../common/collections';
import type { GraphNode } from '../run/graph';
import { keyOf, splitCalls } from './calls';
import { Group, nodesOf, type Heading, type Member } from './group';
import { nodeTitle } from './labels';
import { findRepeats, lengthOf } from './repeats';
import { isInput, type Cell, type Wiring } from './wiring';

/** A group with more members than this is cut into parts, so that no reply or layout grows with the graph. */
export const MOST_MEMBERS = 200;
const SMALLEST_PART = 100;
const MOST_PARTS = 20;

/** With more members than this, operators and patterns of several members fold too. */
const CROWDED = 16;
const LONGEST_PERIOD = 32;

/** A star stands for a position that is not known. */
const LIST_ITEM = /^(.+)\.(?:\d+|\*)$/;

export class Arranger {
  private readonly kinds = new Map<string, number>();

  constructor(
    private readonly wiring: Wiring,
    private readonly folds: boolean,
  ) {}

  /** A frame around one thing says nothing, so the cells that hold all of a pass share the pass's frame. */
  pass(heading: Omit<Heading, 'depth'>, nodes: readonly GraphNode[]): Group {
    const shared = this.sharedCells(nodes, 0);
    const depth = shared.length;
    const full = { ...heading, className: shared.at(-1)?.className, depth };
    return new Group(full, nodes, () => this.tidy(this.cells(nodes, depth), depth, true));
  }

  /** The cells from `depth` on that hold every node but the inputs. */
  private sharedCells(nodes: readonly GraphNode[], depth: number): Cell[] {
    const { wiring } = this;
    const first = nodes.find((node) => !isInput(node));
    const cells = first ? wiring.cellsOf(first).slice(depth) : [];
    const unshared = cells.findIndex((cell, offset) =>
      nodes.some((node) => {
        const own = wiring.cellsOf(node)[depth + offset];
        return own ? keyOf(own) !== keyOf(cell) : !isInput(node);
      }),
    );
    return unshared < 0 ? cells : cells.slice(0, unshared);
  }

  private cells(nodes: readonly GraphNode[], depth: number): readonly Member[] {
    if (nodes.every((node) => this.wiring.cellsOf(node).length <= depth)) return nodes;
    const members = splitCalls(this.wiring, nodes, depth).map(({ nodes: inside }): Member => {
      if (inside.length === 1) return inside[0]!;
      const shared = this.sharedCells(inside, depth);
      const title = shared.map(({ name }) => name).join(' › ');
      const heading = { title, className: shared.at(-1)?.className, depth: depth + shared.length };
      return new Group(heading, inside, () => this.tidy(this.cells(inside, heading.depth), heading.depth));
    });
    return this.gatherLists(members, depth);
  }

  /** Neighbours named `layer.0`, `layer.1` and so on become a group `layer`. */
  private gatherLists(members: readonly Member[], depth: number): readonly Member[] {
    const stretches: { list?: string; members: Member[] }[] = [];
    for (const member of members) {
      const list = LIST_ITEM.exec(this.nameOf(member, depth))?.[1];
      const last = stretches.at(-1);
      if (list !== undefined && last?.list === list) last.members.push(member);
      else stretches.push({ list, members: [member] });
    }
    if (stretches.length === 1) return members;
    return stretches.map(({ list = '', members: items }) =>
      items.length === 1 ? items[0]! : Group.around({ title: list, depth }, items, () => this.tidy(items, depth)),
    );
  }

  /** A group that is one repeat from end to end shows the count itself, so it gets no fold inside unless `always`. */
  private tidy(members: readonly Member[], depth: number, always = false): readonly Member[] {
    return inParts(this.folds ? this.fold(members, depth, always) : members, depth);
  }

  private fold(members: readonly Member[], depth: number, always: boolean): readonly Member[] {
    const crowded = members.length > CROWDED;
    const kinds = members.map((member) => this.kindOf(member, depth));
    const result: Member[] = [];
    let done = 0;
    for (const repeat of findRepeats(kinds, crowded ? LONGEST_PERIOD : 1)) {
      const { start, period } = repeat;
      const inside = members.slice(start, start + lengthOf(repeat));
      const isWhole = period === 1 && inside.length === members.length && inside[0]?.kind === 'group';
      if ((isWhole && !always) || (inside[0]?.kind !== 'group' && period === 1 && (!crowded || inside.length < 5))) {
        continue;
      }
      while (done < start) result.push(members[done++]!);
      result.push(this.folded(inside, period, depth));
      done = start + inside.length;
    }
    return done === 0 ? members : result.concat(members.slice(done));
  }

  private folded(inside: readonly Member[], period: number, depth: number): Group {
    const repeats = inside.length / period;
    const titleOf = (member: Member) => (member.kind === 'group' ? member.heading.title : nodeTitle(member));
    if (period === 1) {
      const [first, last] = [inside[0]!, inside.at(-1)!];
      const title = [...new Set([first, last].map(titleOf))].join(' … ');
      const className = first.kind === 'group' ? first.heading.className : undefined;
      return Group.around({ title, className, repeats, depth }, inside, () => inParts(inside, depth));
    }
    const turns = () =>
      Array.from({ length: repeats }, (_, turn) =>
        Group.around({ title: `${turn + 1} of ${repeats}`, depth }, inside.slice(turn * period, (turn + 1) * period)),
      );
    const title = inside.slice(0, period).map(titleOf).join(', ');
    return Group.around({ title, repeats, depth }, inside, () => inParts(turns(), depth));
  }

  private nameOf(member: Member, depth: number): string {
    return member.kind === 'group' ? member.heading.title : (this.wiring.cellsOf(member)[depth]?.name ?? '');
  }

  /** Members are of one kind when their names differ only in numbers, and they hold the same operators. */
  private kindOf(member: Member, depth: number): number {
    const numbered = this.nameOf(member, depth);
    const name = numbered && numbered.replace(/\d+/g, '');
    if (member.kind !== 'group') return this.intern(name ? `${member.type} ${name}` : member.type);
    // A sum, because the compiler may order the operators of equal blocks differently.
    let digest = 0;
    for (const { type } of nodesOf(member)) digest = (digest + scramble(this.intern(type))) | 0;
    return this.intern([name, member.heading.className, member.nodes.length, digest].join(' '));
  }

  private intern(text: string): number {
    return ensure(this.kinds, text, () => this.kinds.size);
  }
}

function scramble(number: number): number {
  const spread = Math.imul(number + 1, 0x9e3779b1);
  return Math.imul(spread ^ (spread >>> 15), 0x85ebca6b);
}

function inParts(members: readonly Member[], depth: number): readonly Member[] {
  if (members.length <= MOST_MEMBERS) return members;
  let size = SMALLEST_PART;
  while (members.length > size * MOST_PARTS) size *= 10;
  const count = Math.ceil(members.length / size);
  return Array.from({ length: count }, (_, index) => {
    const inside = members.slice(index * size, (index + 1) * size);
    const heading = { title: `Part ${index + 1} of ${count}`, isPart: true, depth };
    return Group.around(heading, inside, () => inParts(inside, depth));
  });
}
