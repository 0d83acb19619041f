/** Rewriting parsed expressions. */
import { evaluate, type Scope, type Value } from '../tensor';
import type { Node, Pattern } from '../tensor/expression/syntax';

/** A name that no program can have, standing for `node`. Messages still quote the user's text. */
export const placeholder = (name: string, { text }: Node): Node => ({ type: 'name', name, text });

export const valueOf = (root: Node, scope: Scope): Promise<Value> => evaluate({ text: root.text, root }, scope);

export const calleeName = (node: Node): string | undefined =>
  node.type === 'call' && (node.callee.type === 'name' || node.callee.type === 'attribute')
    ? node.callee.name
    : undefined;

const namesIn = (pattern: Pattern): string[] => (typeof pattern === 'string' ? [pattern] : pattern.flatMap(namesIn));

/** The names that a comprehension binds. */
export const loopNames = (node: Node): string[] =>
  node.type === 'comprehension' ? node.clauses.flatMap(({ pattern }) => namesIn(pattern ?? [])) : [];

/** The node with each direct part replaced. The name of a called function or method is not a part. */
export async function mapParts(node: Node, change: (part: Node) => Promise<Node>): Promise<Node> {
  async function each<T>(items: readonly T[], change: (item: T) => Promise<T>): Promise<T[]> {
    const changed = [];
    for (const item of items) changed.push(await change(item));
    return changed;
  }
  switch (node.type) {
    case 'tuple':
    case 'list':
      return { ...node, items: await each(node.items, change) };
    case 'dict':
      return { ...node, pairs: await change(node.pairs) };
    case 'comprehension': {
      const clauses = await each(node.clauses, async (clause) => ({ ...clause, source: await change(clause.source) }));
      return { ...node, clauses, element: await change(node.element) };
    }
    case 'attribute':
      return { ...node, target: await change(node.target) };
    case 'subscript':
      return { ...node, target: await change(node.target), index: await change(node.index) };
    case 'call': {
      const callee = node.callee.type === 'attribute' ? await mapParts(node.callee, change) : node.callee;
      return {
        ...node,
        callee,
        args: await each(node.args, async (arg) => ({ ...arg, value: await change(arg.value) })),
      };
    }
    case 'unary':
      return { ...node, operand: await change(node.operand) };
    case 'binary':
    case 'logical':
      return { ...node, left: await change(node.left), right: await change(node.right) };
    case 'comparison': {
      const links = await each(node.links, async (link) => ({ ...link, operand: await change(link.operand) }));
      return { ...node, first: await change(node.first), links };
    }
    case 'conditional': {
      const [test, chosen, otherwise] = await each([node.test, node.chosen, node.otherwise], change);
      return { ...node, test: test!, chosen: chosen!, otherwise: otherwise! };
    }
    default:
      return node;
  }
}
