/** Which names a file defines, as Python settles that before it runs anything. */
import { memoised } from '../common/collections';
import { importsIn, isImport } from './imports';
import { parametersOf } from './parameters';
import type { SourceFile } from './source-file';
import { findAll, isFunction, isTarget, nameOf, type Node } from './tree';

const BUILTINS = new Set(
  `abs aiter all anext any ascii bin bool breakpoint bytearray bytes callable chr classmethod compile complex copyright
  credits delattr dict dir divmod enumerate eval exec exit filter float format frozenset getattr globals hasattr hash
  help hex id input int isinstance issubclass iter len license list locals map max memoryview min next object oct open
  ord pow print property quit range repr reversed round set setattr slice sorted staticmethod str sum super tuple type
  vars zip Ellipsis NotImplemented GeneratorExit KeyboardInterrupt StopAsyncIteration StopIteration SystemExit`.split(
    /\s+/,
  ),
);
/** The built-in exceptions, and the attributes of a module. */
const BUILTIN_PATTERN = /(Error|Warning|Exception|ExceptionGroup)$|^__/;
/** With these, a module can get names that its text does not show. */
const DYNAMIC = /\bimport\s*\*|\b(globals|locals|vars|exec)\(|builtins|sys\.modules/;

const isScope = (node: Node): boolean => isFunction(node) || node.type === 'class_definition' || !node.parent;

/** The names that the statements of one scope bind. Those of its comprehensions count as its own. */
function boundIn(file: SourceFile, scope: Node): Set<string> {
  const names = new Set(isFunction(scope) ? parametersOf(scope).map(({ name }) => name) : []);
  const pending = [...scope.children];
  for (const node of pending) {
    if (isScope(node) || node.type === 'named_expression') names.add(nameOf(node));
    if (node.name && isTarget(node)) names.add(node.name);
    if (isImport(node)) for (const { name } of importsIn(file, node)) names.add(name);
    if (/^(case_pattern|type_parameter)$/.test(node.type))
      for (const { name } of findAll(node, () => true)) names.add(name);
    if (!isScope(node)) for (const child of node.children) pending.push(child);
  }
  return names;
}

const namesOf = memoised((file: SourceFile) => ({
  isOpen: DYNAMIC.test(file.text) || file.tree.errors.length > 0,
  declaredGlobal: new Set(
    findAll(file.tree.root, ({ parent }) => parent?.type === 'global_statement').map(({ name }) => name),
  ),
  boundIn: memoised((scope: Node) => boundIn(file, scope)),
}));

/** Whether it is certain that no scope around an identifier binds it, and that it is not built in. */
export function isUndefined(file: SourceFile, identifier: Node): boolean {
  const { name } = identifier;
  if (BUILTINS.has(name) || BUILTIN_PATTERN.test(name)) return false;
  const { isOpen, declaredGlobal, boundIn } = namesOf(file);
  if (isOpen || declaredGlobal.has(name)) return false;
  let seesClass = true;
  for (let inner = identifier, outer = inner.parent; outer; inner = outer, outer = outer.parent) {
    const isVisible = isScope(outer) && (seesClass || outer.type !== 'class_definition');
    if (isVisible && boundIn(outer).has(name)) return false;
    if (isFunction(outer) && inner.field === 'body') seesClass = false;
  }
  return true;
}
