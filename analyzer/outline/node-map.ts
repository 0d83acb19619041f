import type { GraphNode } from '../run/graph';

/** A value for some of the given nodes. It is an array by index, which for 100,000 nodes fills far faster than a `Map`. */
export class NodeMap<Value> {
  private readonly values: (Value | undefined)[];
  private readonly first: number;

  constructor(nodes: readonly GraphNode[]) {
    this.first = nodes.reduce((least, { index }) => Math.min(least, index), Infinity);
    this.values = new Array<Value | undefined>(nodes.length);
  }

  get({ index }: GraphNode): Value | undefined {
    return this.values[index - this.first];
  }

  set({ index }: GraphNode, value: Value): void {
    this.values[index - this.first] = value;
  }
}
