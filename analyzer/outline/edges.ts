import type { Edge } from '../../protocol/pages/graph';
import { ensure } from '../common/collections';
import type { Port } from '../run/graph';
import { shortShape } from './labels';

const MOST_VALUES = 64;

export const valueId = (port: Port): string => `${port.node.index}:${port.slot}`;

/** Gathers values into one edge for each pair of items. */
export class Edges {
  private readonly pairs = new Map<string, { from: string; to: string; ports: Map<string, Port> }>();

  add(from: string, to: string, port: Port): void {
    ensure(this.pairs, `${from} ${to}`, () => ({ from, to, ports: new Map() })).ports.set(valueId(port), port);
  }

  list(): Edge[] {
    return Array.from(this.pairs.values(), ({ from, to, ports }) => {
      const values = [...ports]
        .slice(0, MOST_VALUES)
        .map(([id, { node, slot }]) => ({ id, shape: shortShape(node.outputs[slot]?.shape) }));
      return { from, to, values, omitted: ports.size - values.length || undefined };
    });
  }
}
