import type { GraphNode, Literal, NodeKind, Pass, Port, RecordedStack, TensorType } from '../../../run/graph';
import type { InlineTensor } from '../../../tensor/types';
import { decodeAttributes, type NodeRecord } from './proto';
import type { StackParser } from './stacks';

export interface DumpPort extends Port {
  readonly node: DumpNode;
}

/** A node while its graph is built, and afterwards with the facts that only the reader needs. */
export class DumpNode implements GraphNode {
  scope: GraphNode['scope'] = [];
  expandedFrom?: string;
  gradientOf?: string;
  pass: Pass = 'forward';
  inputs: DumpNode[] = [];
  operands: DumpPort[] = [];
  overwrites: readonly number[] = [];
  outputs: TensorType[] = [{}];
  readonly consumers: DumpNode[] = [];
  literal?: Literal;
  position?: number;
  variable?: string;
  /** How many leading operands are known to have their position as the slot in their file's name. */
  numberedOperands = 0;
  /** True when the results look at another tensor's memory with strides of their own. Their files hold that memory. */
  strided = false;
  /** Set on a copy that the recorder added: which tensor of which event it is. It is no consumer of its operand. */
  mark?: { readonly event: number; readonly position: number };
  /** The marks that copy this node's results. */
  readonly marks: DumpNode[] = [];
  /** The value of a tensor constant, where the graph holds it. */
  tensor?: InlineTensor;

  readonly #origin?: { record: NodeRecord; parser: StackParser };
  #attributes?: Record<string, Literal>;
  #stacks?: RecordedStack[];

  constructor(
    readonly index: number,
    public kind: NodeKind,
    public name: string,
    readonly type: string,
    origin?: { record: NodeRecord; parser: StackParser },
  ) {
    this.#origin = origin;
  }

  /** The unparsed text of the node's stacks. */
  get source(): string {
    return this.#origin?.record.source?.toString() ?? '';
  }

  get attributes(): Readonly<Record<string, Literal>> {
    return (this.#attributes ??= decodeAttributes(this.#origin?.record.attributes ?? []));
  }

  get stacks(): readonly RecordedStack[] {
    return (this.#stacks ??= this.#origin?.parser.parse(this.source, this.pass === 'backward') ?? []);
  }
}

export interface DumpGraph {
  readonly id: number;
  readonly name: string;
  readonly nodes: readonly DumpNode[];
  readonly results: readonly DumpPort[];
  /** The number of the folder that holds the graph's tensors. Sub-graphs can share their root's. */
  readonly folder: number;
}

/** The places where the consumers of `port` take it as an operand, in the order of the graph. */
export function usesOf({ node, slot }: DumpPort): { node: DumpNode; position: number }[] {
  return node.consumers.flatMap((consumer) =>
    consumer.operands.flatMap((operand, position) =>
      operand.node === node && operand.slot === slot ? [{ node: consumer, position }] : [],
    ),
  );
}
