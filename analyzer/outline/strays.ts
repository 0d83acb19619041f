/**
 * The compiler builds a function such as `+` or `ops.square` once, and all its calls get the scope of the first. So an
 * operator of the loss may be recorded in a block of the network. Such a stray repeats an operator of a cell that ran
 * only once, and neither takes its operand from that cell nor hands its result to it.
 */
import { groupBy, memoised } from '../common/collections';
import { isOperator, type GraphNode } from '../run/graph';
import type { Cell, Wiring } from './wiring';

type Scope = readonly Cell[];

const pathOf = memoised((scope: Scope): string => scope.map(({ name }) => `${name}/`).join(''));
const isWithin = (inner: Scope | undefined, outer: Scope): boolean =>
  !!inner && pathOf(inner).startsWith(pathOf(outer));

function shared(a: Scope, b: Scope): Scope {
  const parting = a.findIndex((cell, depth) => cell.name !== b[depth]?.name);
  return parting < 0 ? a : a.slice(0, parting);
}

export function latestProducer({ operands }: GraphNode): GraphNode | undefined {
  let latest: GraphNode | undefined;
  for (const { node } of operands) if (isOperator(node) && node.index > (latest?.index ?? -1)) latest = node;
  return latest;
}

/** The cell of the stray's own class that feeds it, or else the innermost that holds what comes before and after it. */
function homeOf(recorded: Scope, before: Scope | undefined, after: Scope | undefined): Scope {
  const twin = before?.findLastIndex(({ className }) => className && className === recorded.at(-1)?.className) ?? -1;
  if (twin >= 0) return before!.slice(0, twin + 1);
  return shared(before ?? [], after ?? before ?? []);
}

/** `forward` are the operators of the forward pass, each after its operands. */
export function withoutStrays(forward: readonly GraphNode[], cellsOf: Wiring['cellsOf']): Wiring['cellsOf'] {
  const alike = [...groupBy(forward, (node) => pathOf(cellsOf(node)) + node.type).values()];
  const singles = new Set(alike.flatMap(([only, other]) => (other ? [] : [cellsOf(only!)])));
  const ranOnce = new Set([...singles].flatMap((scope) => scope.map((_, depth) => pathOf(scope.slice(0, depth + 1)))));
  const isDoubtful = (node: GraphNode) =>
    ranOnce.has(pathOf(cellsOf(node))) && node.operands.every((port) => port.node.kind !== 'weight');
  const doubtful = new Set(alike.flatMap((nodes) => nodes.slice(1).filter(isDoubtful)));
  // The scope of the next operator that is not in doubt.
  const following = new Map<GraphNode, Scope | undefined>();
  for (const node of forward.filter((each) => doubtful.has(each)).reverse()) {
    const next = node.consumers.find((user) => isOperator(user) && user.pass === 'forward');
    following.set(node, next && (doubtful.has(next) ? following.get(next) : cellsOf(next)));
  }
  const moved = new Map<GraphNode, Scope>();
  const scopeOf = (node: GraphNode): Scope => moved.get(node) ?? cellsOf(node);
  for (const [node, after] of [...following].reverse()) {
    const [recorded, producer] = [cellsOf(node), latestProducer(node)];
    const before = producer && scopeOf(producer);
    if (!isWithin(before, recorded) && !isWithin(after, recorded)) moved.set(node, homeOf(recorded, before, after));
  }
  return scopeOf;
}
