/** What is still known of a value that no node was found for: it was computed from the last values that had nodes. */
import { ensure, memoised } from '../../../common/collections';
import type { Traced } from '../../interpret/model';
import type { Op, Wire } from '../flow';
import type { Search } from '../search';
import { likeliest } from '../traced';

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

/** Whether an op waits for work that the program has yet to reach, and so belongs to a later call of this code. */
export function isPremature(search: Search, op: Op): boolean {
  const { stacks, operation } = search;
  const waited = new Set([op]);
  for (const { operands } of waited) {
    for (const { op: source } of operands) {
      if (source.fixed || search.isClaimed(source) || waited.has(source)) continue;
      if (stacks.isUnshared(source.node) && stacks.liesAhead(source.node, operation.site)) return true;
      waited.add(source);
    }
  }
  return false;
}

const verdictsOf = memoised<Traced, Map<Op, boolean>>(() => new Map());
const sourcesOf = memoised((value: Traced): Wire[] => likeliest(value).map(({ held }) => held.wire.base));

/** Whether a lost value can be a wire. This keeps one turn of a loop from taking the nodes of another. */
export function mayDescendTo(lost: Traced, { base: { op } }: Wire): boolean {
  const reaches = (value: Traced): boolean =>
    ensure(verdictsOf(value), op, () => {
      const wires = value.refused ? [] : sourcesOf(value);
      // Across the graphs of a call with control flow there are no edges to follow.
      if (wires.length) return wires.some((wire) => wire.op.runIndex !== op.runIndex || descendants(wire).has(op));
      if (value.open !== 'lost' || value.args.length === 0) return true;
      return value.operation ? value.args.every(reaches) : value.args.some(reaches);
    });
  return reaches(lost);
}

/** Whether an open value can be this operand. */
export function admits(value: Traced, wire: Wire, onSite: boolean): boolean {
  const { open } = value;
  if (open === 'constant') return wire.isConstant || wire.isCarried;
  if (open === 'gradient') return wire.isCarried || wire.base.op.node.pass !== 'forward';
  if (open === 'weight') return wire.base.op.node.kind === 'weight';
  return open === 'lost' && onSite && (Boolean(wire.base.op.node.mayHold) || mayDescendTo(value, wire));
}
