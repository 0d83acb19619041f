/**
 * Links backward operators to the forward ones that they differentiate. A backward node has a copy of its forward node's
 * stack, which other forward nodes may share, so the data flow chooses among those.
 */
import { ensure, groupBy, memoised } from '../../common/collections';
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

/** In a loop, every turn's operator may be a candidate. Equal lists are one object, so what follows from one is kept. */
class Candidates {
  private readonly lists = new Map<string, readonly Op[]>();
  private readonly numbers = new Map<readonly Op[], number>();
  private readonly derived = new Map<string, readonly Op[]>();

  readonly placesIn = memoised((list: readonly Op[]) => new Map(list.map((op, place) => [op, place])));

  /** What `make` gives for these lists and this question, which it is asked only once. */
  from(sources: readonly (readonly Op[])[], question: string, make: () => readonly Op[]): readonly Op[] {
    const numbers = sources.map((list) => ensure(this.numbers, list, () => this.numbers.size));
    return ensure(this.derived, `${numbers.join()} ${question}`, () => {
      const list = make();
      return ensure(this.lists, list.map(({ id }) => id).join(), () => list);
    });
  }

  /** Those of `few` that are in the list, in its order. */
  among(list: readonly Op[], few: readonly Op[]): Op[] {
    const places = this.placesIn(list);
    return [...new Set(few)].filter((op) => places.has(op)).sort((a, b) => places.get(a)! - places.get(b)!);
  }
}

const NONE: readonly Op[] = [];

/** Operators with the same candidates share one list. */
export function linkBackward(flow: Flow): Map<Op, readonly Op[]> {
  const operators = flow.ops.filter(({ node }) => isOperator(node));
  const forward = operators.filter(({ node, repeats }) => node.pass === 'forward' && !repeats);
  const keysOf = memoised(stackKey);
  const byStack = groupBy(
    forward.flatMap((op) => keysOf(op.node).map((key) => ({ key, op }))),
    ({ key }) => key,
  );
  const lists = new Candidates();
  const links = new Map<Op, readonly Op[]>();
  const backward = operators.filter(({ node }) => node.pass === 'backward');
  for (const op of backward) {
    const recorded = op.node.differentiates?.flatMap(({ index }) => flow.runs[op.runIndex]?.[index] ?? []);
    if (recorded) {
      links.set(op, recorded);
      continue;
    }
    const type = plainName(op.node.gradientOf ?? '');
    const isOfType = (candidate: Op): boolean => typesOf(candidate).includes(type);
    const ofType = (all: readonly Op[]) => lists.from([all], `of type ${type}`, () => all.filter(isOfType));
    const keys = keysOf(op.node);
    const sharing = lists.from([], `at ${keys.join('\n')}`, () => [
      ...new Set(keys.flatMap((key) => byStack.get(key) ?? []).map((entry) => entry.op)),
    ]);
    const reads = op.operands
      .map(({ base }) => base.op.repeats?.outputs[base.slot] ?? base)
      .filter((wire) => wire.op.node.pass === 'forward' && !wire.isConstant);
    const touches = ({ operands, outputs }: Op): boolean =>
      reads.every((wire) => [...operands, ...outputs].some(({ base }) => base === wire));
    const [read] = reads;
    const touching = (all: readonly Op[]) =>
      read ? lists.among(all, [read.op, ...read.views, ...read.readers]).filter(touches) : all;
    // Where callees share one stack, it can name another use than the one whose values this node reads.
    const readers = read && touching(sharing).length === 0 ? neighbours(read).filter(isOfType).filter(touches) : [];
    const upstream = op.operands.map(({ op: source }) => links.get(source) ?? NONE);
    // A node that repeats its source's gradient type in full belongs to the operator before.
    const skipsOwn = op.node.operands.some(({ node }) => node.pass === 'backward' && node.type === op.node.type);
    const closest = (all: readonly Op[]) =>
      lists.from([all, ...upstream], `nearest ${skipsOwn}`, () =>
        nearest(lists.placesIn(all), upstream.flat(), skipsOwn),
      );
    let candidates = readers.length ? readers : sharing.length || !type ? sharing : ofType(forward);
    for (const narrow of [ofType, touching, closest]) {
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
    const shared = op.node.differentiates || candidates.length < 2 ? [] : lists.among(candidates, later);
    if (shared.length === 1) links.set(op, shared);
  }
  return links;
}

/** The forward operators that make or read a value. */
const neighbours = (wire: Wire): Op[] => [wire.op, ...forwardReaders(wire)];

/** Gradients flow against the edges, so the forward operator is the nearest one above those that fed this node. */
function nearest(candidates: ReadonlyMap<Op, unknown>, from: readonly Op[], skipsOwn: boolean): Op[] {
  const seen = new Set(from);
  let level = [...seen];
  for (let distance = 0; level.length && distance < FARTHEST_STEP; distance++) {
    const found = distance === 0 && skipsOwn ? [] : level.filter((op) => candidates.has(op));
    if (found.length) return found;
    level = level.flatMap(({ operands }) => operands.map(({ op }) => op)).filter((op) => !seen.has(op) && seen.add(op));
  }
  return [];
}
