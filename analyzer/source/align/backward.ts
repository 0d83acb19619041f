/**
 * Links backward operators to the forward ones that they differentiate. A backward node has a copy of its forward node's
 * stack, which other forward nodes may share, so the data flow chooses among those.
 */
import { groupBy } from '../../run/cache';
import { type GraphNode, isOperator } from '../../run/graph';
import { plainName } from '../match/evidence';
import type { Flow, Op } from '../match/flow';

const FARTHEST_STEP = 12;

const stackKey = ({ stacks }: GraphNode): string[] =>
  stacks.map((stack) =>
    stack.map(({ file, line, column, endColumn }) => `${file}:${line}:${column}:${endColumn}`).join(' '),
  );

export function linkBackward(flow: Flow): Map<Op, Op[]> {
  const operators = flow.ops.filter(({ node }) => isOperator(node));
  const forward = operators.filter(({ node, repeats }) => node.pass === 'forward' && !repeats);
  const byStack = groupBy(
    forward.flatMap((op) => stackKey(op.node).map((key) => ({ key, op }))),
    ({ key }) => key,
  );
  const links = new Map<Op, Op[]>();
  const backward = operators.filter(({ node }) => node.pass === 'backward');
  for (const op of backward) {
    const type = plainName(op.node.gradientOf ?? '');
    const isOfType = ({ node }: Op): boolean =>
      [node.type, node.expandedFrom ?? node.type].some((name) => plainName(name) === type);
    const sharing = [
      ...new Set(
        stackKey(op.node)
          .flatMap((key) => byStack.get(key) ?? [])
          .map((entry) => entry.op),
      ),
    ];
    const reads = op.operands
      .map(({ base }) => base.op.repeats?.outputs[base.slot] ?? base)
      .filter((wire) => wire.op.node.pass === 'forward' && !wire.isConstant);
    const touches = ({ operands, outputs }: Op): boolean =>
      reads.every((wire) => [...operands, ...outputs].some(({ base }) => base === wire));
    const upstream = op.operands.flatMap(({ op: source }) => links.get(source) ?? []);
    let candidates = sharing.length || !type ? sharing : forward.filter(isOfType);
    for (const narrow of [
      (all: Op[]) => all.filter(isOfType),
      (all: Op[]) => all.filter(touches),
      (all: Op[]) => nearest(all, upstream, op),
    ]) {
      const narrowed = candidates.length > 1 ? narrow(candidates) : candidates;
      if (narrowed.length) candidates = narrowed;
    }
    links.set(op, candidates);
  }
  // The first nodes of one operator's gradient may read nothing forward, while later ones do.
  for (const op of backward.toReversed()) {
    const candidates = links.get(op) ?? [];
    const later = op.outputs
      .flatMap(({ base }) => base.readers)
      .flatMap((reader) => (links.get(reader)?.length === 1 ? (links.get(reader) ?? []) : []));
    const shared = candidates.filter((candidate) => later.includes(candidate));
    if (candidates.length > 1 && shared.length === 1) links.set(op, shared);
  }
  return links;
}

/** Gradients flow against the edges, so the forward operator is the nearest one above those that fed this node. */
function nearest(candidates: readonly Op[], from: readonly Op[], { node }: Op): Op[] {
  const seen = new Set(from);
  let level = [...seen];
  // A node that repeats its source's gradient type in full belongs to the operator before.
  const skipsOwn = node.operands.some(({ node: source }) => source.pass === 'backward' && source.type === node.type);
  for (let distance = 0; level.length && distance < FARTHEST_STEP; distance++) {
    const found = distance === 0 && skipsOwn ? [] : level.filter((op) => candidates.includes(op));
    if (found.length) return found;
    level = level.flatMap(({ operands }) => operands.map(({ op }) => op)).filter((op) => !seen.has(op) && seen.add(op));
  }
  return [];
}
