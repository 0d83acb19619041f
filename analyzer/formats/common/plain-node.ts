/** A node that a reader fills in as it goes, for the formats whose graphs have no bookkeeping. */
import type { GraphNode, Literal, NodeKind, Pass, Port, RecordedStack, TensorType } from '../../run/graph';

export interface PlainPort extends Port {
  readonly node: PlainNode;
}

export class PlainNode implements GraphNode {
  index = 0;
  pass: Pass = 'forward';
  gradientOf?: string;
  differentiates?: readonly PlainNode[];
  literal?: Literal;
  position?: number;
  scope: GraphNode['scope'] = [];
  operands: PlainPort[] = [];
  overwrites: readonly number[] = [];
  outputs: TensorType[] = [{}];
  readonly consumers: PlainNode[] = [];
  attributes: Readonly<Record<string, Literal>> = {};
  callee?: GraphNode['callee'];
  variable?: string;
  mayHold?: readonly PlainPort[];
  /** Finding a stack takes time, and most steps share the nodes of an earlier one. */
  findStack?: () => RecordedStack | undefined;

  constructor(
    public kind: NodeKind,
    public name: string,
    public type: string,
  ) {}

  get inputs(): PlainNode[] {
    return this.operands.map(({ node }) => node);
  }

  get stacks(): RecordedStack[] {
    const stack = this.findStack?.();
    return stack?.length ? [stack] : [];
  }
}
