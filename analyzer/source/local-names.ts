/** What the text of a file tells of its variables before it has run. */
import { parametersOf } from '../python/parameters';
import { loadTreeSitter } from '../python/parse';
import { findAll, isFunction, type Node, parseTree } from '../python/tree';

/** The fields in which an identifier is no variable, or is one that holds a function. */
const NOT_VALUES = ['attribute', 'name', 'function'];

/** Whether a name may be a local variable on a line or, without `line`, in any function. */
export async function mayBeLocal(name: string, lines: readonly string[], line?: number): Promise<boolean> {
  const { root } = parseTree(await loadTreeSitter(), lines.join('\n'));
  const uses = (scope: Node) =>
    parametersOf(scope).some((parameter) => parameter.name === name) ||
    findAll(scope, (node) => node.name === name && !NOT_VALUES.includes(node.field ?? '')).length > 0;
  const functions = findAll(root, isFunction);
  if (line === undefined) return functions.some(uses);
  const offset = lines.slice(0, line - 1).join('\n').length + 1 + Math.max(0, lines[line - 1]?.search(/\S/) ?? 0);
  return functions
    .filter(({ start, end }) => start <= offset && offset < end)
    .slice(-1)
    .some(uses);
}
