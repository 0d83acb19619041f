import { once } from '../common/collections';
import type { GraphNode } from '../run/graph';
import { NodeMap } from './node-map';
import type { Section } from './wiring';

export type Member = Group | GraphNode;

export interface Heading {
  readonly title: string;
  readonly className?: string;
  readonly repeats?: number;
  readonly pass?: Section;
  /** True for a slice of a group that has too many members. */
  readonly isPart?: boolean;
  /** How many of the cells of each node inside are this group's or lie around it. */
  readonly depth: number;
}

/** Some nodes of a graph. Its members are worked out when first asked for, so a closed group costs next to nothing. */
export class Group {
  readonly kind = 'group';
  /** That of its parent, and its position there. It is set when the parent's members are worked out. */
  id = '';

  constructor(
    readonly heading: Heading,
    /** Every drawn node in it, at any depth. */
    readonly nodes: readonly GraphNode[],
    private readonly split: () => readonly Member[],
  ) {}

  /** A group around members that exist already. `arrange` may group them further. */
  static around(heading: Heading, members: readonly Member[], arrange = () => members): Group {
    const nodes: GraphNode[] = [];
    for (const member of members) {
      if (member.kind === 'group') for (const node of member.nodes) nodes.push(node);
      else nodes.push(member);
    }
    return new Group(heading, nodes, arrange);
  }

  readonly members = once(() => {
    const members = this.split();
    members.forEach((member, position) => {
      if (member.kind === 'group') member.id = `${this.id}.${position}`;
    });
    return members;
  });

  /** For each node, the member that it is or is in. */
  readonly owners = once(() => {
    const owners = new NodeMap<Member>(this.nodes);
    for (const member of this.members()) {
      if (member.kind === 'group') for (const node of member.nodes) owners.set(node, member);
      else owners.set(member, member);
    }
    return owners;
  });
}

export const nodesOf = (member: Member): readonly GraphNode[] => (member.kind === 'group' ? member.nodes : [member]);

export const idOf = (member: Member): string => (member.kind === 'group' ? member.id : `n${member.index}`);
