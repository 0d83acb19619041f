/** The nodes of a TensorFlow graph, whichever kind of dump they come from. */
import type { Graph, GraphNode, Literal, NodeKind, Pass, Port, RecordedStack, TensorType } from '../../../run/graph';
import { overwrittenOperands } from './operators';
import { assignPasses } from './passes';

export interface FlowPort extends Port {
  readonly node: FlowNode;
}

export class FlowNode implements GraphNode {
  index = 0;
  pass: Pass = 'forward';
  gradientOf?: string;
  operands: FlowPort[] = [];
  overwrites: readonly number[] = [];
  outputs: TensorType[] = [{}];
  readonly consumers: FlowNode[] = [];
  attributes: Record<string, Literal> = {};
  variable?: string;
  mayHold?: readonly FlowPort[];
  /** Finding a stack takes time, and most steps share the nodes of an earlier one. */
  findStack?: () => RecordedStack | undefined;

  constructor(
    public kind: NodeKind,
    public name: string,
    public type: string,
  ) {}

  get inputs(): FlowNode[] {
    return this.operands.map(({ node }) => node);
  }

  get scope(): GraphNode['scope'] {
    const parts = this.name.split('/').slice(0, -1);
    return parts.filter((part) => !/^gradient(_tape|s)$/.test(part)).map((name) => ({ name }));
  }

  get stacks(): RecordedStack[] {
    const stack = this.findStack?.();
    return stack?.length ? [stack] : [];
  }
}

export interface FlowGraph extends Graph {
  readonly nodes: readonly FlowNode[];
}

/** Completes nodes that each come after their operands, and of which the backward ones are marked. */
export function finishGraph(
  id: number,
  name: string,
  nodes: readonly FlowNode[],
  results: readonly FlowPort[],
): FlowGraph {
  for (const [index, node] of nodes.entries()) {
    node.index = index;
    node.overwrites = overwrittenOperands(node);
    for (const source of new Set(node.inputs)) source.consumers.push(node);
  }
  assignPasses(nodes);
  return { id, name, nodes, results };
}
