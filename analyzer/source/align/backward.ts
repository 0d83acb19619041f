/**
 * Links backward operators to the forward ones that they differentiate. A backward node has a copy of its forward node's
 * stack, which other forward nodes may share, so the data flow chooses among those.
 */
import { groupBy } from '../../common/collections';
import { type GraphNode, isOperator } from '../../run/graph';
import { plainName } from '../match/evidence';
import { type Flow, forwardReaders, type Op, type Wire } from '../match/flow';

const FARTHEST_STEP = 12;

/** How many of the framework's frames a training wrapper puts around the network. */
const WRAPPER_FRAMES = 2;

/** A wrapper may call the network on one line for the loss and on another for the gradients, so its frames are dropped. */
export const stackKey = ({ stacks }: GraphNode): string[] =>
  stacks.map((stack) => {
    const end = stack.findLastIndex(({ library }) => !library) + 1 || Math.max(1, stack.length - WRAPPER_FRAMES);
    const frames = stack.slice(0, end);
    return frames.map(({ file, line, column, endColumn }) => `${file}:${line}:${column}:${endColumn}`).join(' ');
  });

const typesOf = ({ node }: Op): string[] => [...new Set([node.type, node.expandedFrom ?? node.type].map(plainName))];

export function linkBackward(flow: Flow): Map<Op, Op[]> {
  const operators = flow.ops.filter(({ node }) => isOperator(node));
  const forward = operators.filter(({ node, repeats }) => node.pass === 'forward' && !repeats);
  const byStack = groupBy(
    forward.flatMap((op) => stackKey(op.node).map((key) => ({ key, op }))),
    ({ key }) => key,
  );
  const byType = groupBy(
    forward.flatMap((op) => typesOf(op).map((type) => ({ type, op }))),
    ({ type }) => type,
  );
  const links = new Map<Op, Op[]>();
  const backward = operators.filter(({ node }) => node.pass === 'backward');
  for (const op of backward) {
    const recorded = op.node.differentiates?.flatMap(({ index }) => flow.runs[op.runIndex]?.[index] ?? []);
    if (recorded) {
      links.set(op, recorded);
      continue;
    }
    const type = plainName(op.node.gradientOf ?? '');
    const isOfType = (candidate: Op): boolean => typesOf(candidate).includes(type);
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
    const ofType = (): Op[] => (byType.get(type) ?? []).map((entry) => entry.op);
    // Where callees share one stack, it can name another use than the one whose values this node reads.
    const readers =
      reads.length > 0 && !sharing.some(touches) ? neighbours(reads[0]!).filter(isOfType).filter(touches) : [];
    let candidates = readers.length ? readers : sharing.length || !type ? sharing : ofType();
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
    if (!op.node.differentiates && candidates.length > 1 && shared.length === 1) links.set(op, shared);
  }
  return links;
}

/** The forward operators that make or read a value. */
const neighbours = (wire: Wire): Op[] => [wire.op, ...forwardReaders(wire)];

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
