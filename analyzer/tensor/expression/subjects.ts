/** What a condition is about, so that a hit can show the values that made it hold. */
import { UserError } from '../../common/errors';
import { describeResult } from '../describe';
import type { Scope } from '../value';
import { evaluate, isModule } from './evaluate';
import type { Expression, Node } from './syntax';

const TEST = /^(any|all|bool|is[a-z]+|logical_[a-z]+|allclose|array_equal)$/;

/** The parts that are tested: `abs(h).max()` in `abs(h).max() > 9`, and `h` in `isnan(h).any()`. */
function subjectsOf(node: Node, scope: Scope): Node[] {
  const within = (...parts: Node[]) => parts.flatMap((part) => subjectsOf(part, scope));
  if (node.type === 'comparison') return [node.first, ...node.links.map(({ operand }) => operand)];
  if (node.type === 'logical' || (node.type === 'binary' && '&|^'.includes(node.operator))) {
    return within(node.left, node.right);
  }
  if (node.type === 'unary' && ['not', '~'].includes(node.operator)) return within(node.operand);
  if (node.type !== 'call' || !('name' in node.callee) || !TEST.test(node.callee.name)) return [node];
  const { callee, args } = node;
  const owner = callee.type === 'attribute' && !isModule(callee.target.text, scope) ? [callee.target] : [];
  return within(...owner, ...args.flatMap(({ keyword, value }) => (keyword ? [] : value)));
}

/** Such as `abs(h).max() = 12.5, step = 3`. A part that cannot be evaluated was not needed, and is left out. */
export async function describeSubjects({ root }: Expression, scope: Scope, signal?: AbortSignal): Promise<string> {
  const isFixed = ({ text }: Node) =>
    !text.match(/[\p{XID_Start}_]\p{XID_Continue}*/gu)?.some((name) => scope.lookup(name));
  const texts = new Map<string, string>();
  for (const part of subjectsOf(root, scope).filter((node) => node.type !== 'constant' && !isFixed(node))) {
    try {
      const value = await evaluate({ text: part.text, root: part }, scope, signal);
      texts.set(part.text, `${part.text} = ${await describeResult(value, signal)}`);
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
    }
  }
  return [...texts.values()].join(', ');
}
