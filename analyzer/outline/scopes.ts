/**
 * The compiler builds equal blocks once, so an operator of `layer.3` may be recorded in the scope of `layer.0`. Where
 * there is no source to follow, the names of weights and the data flow put the numbers right.
 */
import { isOperator, type Graph, type GraphNode } from '../run/graph';
import { latestProducer, withoutStrays } from './strays';
import type { Cell, Wiring } from './wiring';

type Scope = readonly Cell[];

const isLower = (a: string, b: string): boolean => Number(a.replace(/\D/g, '')) < Number(b.replace(/\D/g, ''));

const differInNumber = (a: string, b: string): boolean => a !== b && a.replace(/\d+/g, '') === b.replace(/\d+/g, '');

/** A weight is named after the innermost cells around its operator. Nothing if this name is not. */
function byWeight(scope: Scope, weight: string): Scope | undefined {
  const names = weight.split('.').slice(0, -1);
  const start = scope.length - names.length;
  const fits = (name: string, depth: number) => {
    const own = scope[start + depth]?.name;
    return own !== undefined && (own === name || differInNumber(own, name));
  };
  if (names.length === 0 || !names.every(fits)) return undefined;
  return scope.map((cell, depth) => ({ ...cell, name: names[depth - start] ?? cell.name }));
}

export function correctedScopes({ nodes }: Graph): Wiring['cellsOf'] {
  const forward = nodes.filter((node) => isOperator(node) && node.pass === 'forward');
  return withoutStrays(
    forward,
    nodes.some(({ kind }) => kind === 'weight') ? renumbered(forward) : ({ scope }) => scope,
  );
}

function renumbered(forward: readonly GraphNode[]): Wiring['cellsOf'] {
  const corrected = new Map<GraphNode, Scope>();
  // Only a class with weights inside has a numbering that the weights have borne out.
  const hasWeights = new Set<string | undefined>();
  const cellsOf = (node: GraphNode): Scope => corrected.get(node) ?? node.scope;
  /** Without weights, an operator that returns to a lower-numbered block belongs to the block that feeds it. */
  const byProducer = (node: GraphNode): Scope => {
    const { scope, consumers, expandedFrom } = node;
    const latest = latestProducer(node);
    const before = latest ? cellsOf(latest) : [];
    // The parts of an expanded operator have no scope. Between two operators of one cell, they are that cell's.
    if (expandedFrom && scope.length === 0)
      return consumers.some((next) => next.scope === latest?.scope) ? before : scope;
    let result = scope;
    for (let depth = 0; before !== scope && depth < scope.length; depth++) {
      const [own, other] = [scope[depth]!, before[depth]];
      if (!other || own.className !== other.className) break;
      if (own.name === other.name) continue;
      if (!differInNumber(own.name, other.name) || !isLower(own.name, other.name) || !hasWeights.has(own.className))
        break;
      result = result.with(depth, other);
    }
    return result;
  };

  for (const node of forward) {
    const weight = node.operands.find((port) => port.node.kind === 'weight')?.node.name;
    const named = weight === undefined ? undefined : byWeight(node.scope, weight);
    for (const { className } of named ?? []) hasWeights.add(className);
    corrected.set(node, named ?? byProducer(node));
  }
  return cellsOf;
}
