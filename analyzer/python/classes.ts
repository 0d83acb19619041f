/** What a class derives from and holds. */
import { groupBy, memoised } from '../common/collections';
import { field, findAll, isTarget, type Node } from './tree';

export const basesOf = (definition: Node): Node[] =>
  field(definition, 'superclasses')?.children.filter(({ type }) => type !== 'keyword_argument') ?? [];

/** Where the code in a class assigns to an attribute of any object, by the attribute's name. */
export const attributeStores = memoised((definition: Node): ReadonlyMap<string, Node[]> =>
  groupBy(
    findAll(definition, (node) => node.type === 'attribute' && isTarget(node)),
    (store) => store.children[1]?.name ?? '',
  ),
);

/**
 * A class and its bases in the order that Python searches them, which is the C3 linearisation. Where there is none,
 * Python refuses the class, and the first base goes first.
 */
export function resolutionOrder<Class>(type: Class, basesOf: (type: Class) => readonly Class[]): Class[] {
  const bases = basesOf(type);
  let chains = bases.map((base) => resolutionOrder(base, basesOf));
  if (chains.length < 2) return [type, ...chains.flat()];
  chains.push([...bases]);
  const order = [type];
  while (chains.length > 0) {
    const heads = chains.map(([head]) => head!);
    const next = heads.find((head) => chains.every((chain) => !chain.includes(head, 1))) ?? heads[0]!;
    order.push(next);
    chains = chains.map((chain) => chain.filter((other) => other !== next)).filter((chain) => chain.length > 0);
  }
  return order;
}
