/** What is still known of a value that no node was found for: it was computed from the last values that had nodes. */
import type { Op, Wire } from './flow';
import { likeliest, type Traced } from './traced';

const descendantsByWire = new WeakMap<Wire, Set<Op>>();

function descendants(wire: Wire): Set<Op> {
  const known = descendantsByWire.get(wire);
  if (known) return known;
  const found = new Set([wire.op]);
  for (const op of found) {
    for (const { readers } of op === wire.op ? [wire] : op.outputs) {
      for (const reader of readers) if (reader.node.pass !== 'backward') found.add(reader);
    }
  }
  descendantsByWire.set(wire, found);
  return found;
}

/** Whether a lost value can be a wire. This keeps one turn of a loop from taking the nodes of another. */
export function mayDescendTo(lost: Traced, { base: { op } }: Wire): boolean {
  const verdicts = new Map<Traced, boolean>();
  const reaches = (value: Traced): boolean => {
    const wires = value.refused ? [] : likeliest(value).map(({ held }) => held.wire.base);
    // Across the graphs of a call with control flow there are no edges to follow.
    if (wires.length) return wires.some((wire) => wire.op.runIndex !== op.runIndex || descendants(wire).has(op));
    if (value.open !== 'lost' || value.args.length === 0) return true;
    if (!verdicts.has(value))
      verdicts.set(value, value.operation ? value.args.every(reaches) : value.args.some(reaches));
    return verdicts.get(value) === true;
  };
  return reaches(lost);
}
