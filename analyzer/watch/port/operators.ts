/** What kind of operator a node is, in terms that hold across frameworks. */
import { type Graph, type GraphNode, isOperator, typeOf } from '../../run/graph';
import { arithmeticOf, type Launch } from '../../run/run';

export const isRandom = ({ type }: GraphNode): boolean =>
  /dropout(?!grad|_back)|bernoulli|^rand|random|uniform|^normal_?$|^standardnormal|multinomial/i.test(type) &&
  !/^GradientOf|getkey/i.test(type);

/** The result of each dropout: that of the operator which draws its mask, or else of the first that applies it to a whole tensor. */
export function dropoutsIn({ nodes }: Graph): GraphNode[] {
  const masks = new Set<GraphNode>();
  return nodes.filter((node) => {
    if (node.pass !== 'forward' || !isOperator(node)) return false;
    const others = node.operands.filter((port) => !masks.has(port.node) && port.node.literal === undefined);
    const isDrawn =
      isRandom(node) || others.length < node.operands.filter((port) => port.node.literal === undefined).length;
    const isApplied =
      /dropout/i.test(node.type) || (!isRandom(node) && others.some((port) => typeOf(port).shape?.length));
    if (isDrawn && !isApplied) masks.add(node);
    return isDrawn && isApplied;
  });
}

/** In eager code, a tensor that is made on the spot or kept as an attribute is an input too, and no data. */
export function isData({ eager }: Graph, node: GraphNode): boolean {
  const isGiven = () => eager?.replaced.some(([, given]) => given.node === node);
  return (
    node.kind === 'carried' || (node.kind === 'input' && (!eager || node.position !== undefined || Boolean(isGiven())))
  );
}

export const isTranspose = ({ type }: GraphNode): boolean => /^(t|permute|transpose\w*)$/i.test(type);

/** It gives its operand's elements as they are, but for their order or their type. */
export const isPassing = (node: GraphNode): boolean =>
  node.kind === 'view' || isTranspose(node) || /^(cast|_to_copy|tensormove)$/i.test(node.type);

export const stopsGradient = ({ type }: GraphNode): boolean => /^(stop_?gradient|detach)/i.test(type);

/** Equal for operators that do the same in two frameworks, as far as their names and arithmetic show. */
export function familyOf(launch: Launch): string {
  const name = launch.node.type.toLowerCase().replace(/^inplace|_/g, '');
  const word = /conv|matmul|mm$|dense|gelu|pool|mean|batchnorm|layernorm|resize|upsample|silu/.exec(name)?.[0];
  const alike = { mm: 'matmul', dense: 'matmul', upsample: 'resize' }[word ?? ''] ?? word;
  const { formula, activation } = arithmeticOf(launch);
  return alike ?? formula ?? (activation === 'other' ? undefined : activation) ?? name.replace(/ext$|v\d$/, '');
}

/** The operators that compute with a node's results, seen through those that only pass them on. */
export function readersOf(node: GraphNode): GraphNode[] {
  const readers = new Set(node.consumers);
  for (const one of readers) if (isPassing(one)) for (const next of one.consumers) readers.add(next);
  return [...readers].filter((one) => isOperator(one) && !isPassing(one) && one.pass === 'forward');
}
