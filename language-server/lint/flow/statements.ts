import { importsIn } from '../../../analyzer/python/imports';
import { field, findAll, isTarget, nameOf, type Node } from '../../../analyzer/python/tree';
import { type Exit, type Frame, NEVER, PERHAPS_INFERRED, SURELY } from '../model/frame';
import { NONE, type Scope, UNKNOWN } from '../model/values';
import { checkRaise } from '../rules/branches';
import { checkContextManager } from '../rules/classes';
import { checkSyntax } from '../rules/syntax';
import { assign, walkSimple } from './assignment';
import { walkIf } from './branches';
import { defineClass, defineFunction } from './definitions';
import { evaluate } from './expressions';
import { walkLoop } from './loops';
import { starredName } from './modules';

export function walkBlock(frame: Frame, block: Node | undefined): Exit {
  for (const statement of block?.children ?? []) {
    const exit = walkStatement(frame, statement);
    if (exit) return exit;
  }
  return undefined;
}

function walkImport(frame: Frame, node: Node): void {
  const { analysis, scope } = frame;
  for (const { name, module, member } of importsIn(frame.file, node)) {
    if (name === '*') scope.wildcards.push((wanted) => starredName(analysis, scope, module, wanted));
    else scope.variables.set(name, { kind: 'deferred', module, member });
  }
}

function walkWith(frame: Frame, node: Node): Exit {
  for (const {
    children: [item],
  } of node.children[0]?.children ?? []) {
    const [manager, alias] = item?.type === 'as_pattern' ? item.children : [item];
    if (manager) checkContextManager(frame, manager, evaluate(frame, manager));
    assign(frame, alias, UNKNOWN);
  }
  const mayExpectFailure = /raises|suppress/i.test(frame.file.textOf(node.children[0]));
  if (!mayExpectFailure) return walkBlock(frame, field(node, 'body'));
  frame.within(PERHAPS_INFERRED, () => walkBlock(frame, field(node, 'body')));
  return undefined;
}

/** `try` and `match`. A name that more than their first block assigns may hold any of its values. */
function walkAlternatives(frame: Frame, node: Node): void {
  const isTry = node.type === 'try_statement';
  const [first, ...others] = isTry ? node.children : [undefined, ...(field(node, 'body')?.children ?? [])];
  walkBlock(frame, first);
  for (const clause of others) {
    const stores = findAll(
      clause,
      (inner) => inner.name !== '' && (isTarget(inner) || inner.parent?.type === 'dotted_name'),
    );
    const imports = [...frame.scope.variables].filter(([, binding]) => binding.kind === 'deferred');
    frame.within(PERHAPS_INFERRED, () => walkBlock(frame, clause?.children.at(-1)));
    for (const store of stores.filter(({ name }) => !isTry || frame.scope.variables.has(name)))
      assign(frame, store, UNKNOWN);
    // An import with a fallback is taken to succeed.
    for (const [name, binding] of imports) frame.scope.variables.set(name, binding);
  }
  frame.branched = true;
}

function walkReturn(frame: Frame, node: Node): Exit {
  const value = node.children[0] ? evaluate(frame, node.children[0]) : NONE;
  const { reach, underVariable } = frame;
  const isDead = reach.inferred === NEVER;
  if (!isDead) frame.returns.push({ node, value, sure: reach.inferred === SURELY, underVariable });
  return 'jump';
}

function declareOuter(scope: Scope, node: Node): void {
  for (const { name } of node.children) {
    scope.outerNames.add(name);
    if (node.type === 'nonlocal_statement') scope.holder(name)?.outerNames.add(name);
  }
}

function walkDelete(frame: Frame, node: Node): void {
  for (const { children } of findAll(node, ({ type }) => type === 'subscript')) {
    const list = evaluate(frame, children[0]);
    if (list.kind === 'sequence') list.exact = false;
  }
}

function walkStatement(frame: Frame, node: Node): Exit {
  if (frame.inGraph) checkSyntax(frame, node);
  switch (node.type) {
    case 'expression_statement':
      for (const child of node.children) walkSimple(frame, child);
      return undefined;
    case 'return_statement':
      return walkReturn(frame, node);
    case 'if_statement':
      return walkIf(frame, node);
    case 'for_statement':
    case 'while_statement':
      walkLoop(frame, node);
      return undefined;
    case 'with_statement':
      return walkWith(frame, node);
    case 'try_statement':
    case 'match_statement':
      walkAlternatives(frame, node);
      return undefined;
    case 'decorated_definition':
      return walkStatement(frame, node.children.at(-1)!);
    case 'function_definition':
    case 'class_definition':
      frame.scope.variables.set(
        nameOf(node),
        (node.type === 'class_definition' ? defineClass : defineFunction)(frame, node),
      );
      return undefined;
    case 'import_statement':
    case 'import_from_statement':
      walkImport(frame, node);
      return undefined;
    case 'global_statement':
    case 'nonlocal_statement':
      declareOuter(frame.scope, node);
      return undefined;
    case 'delete_statement':
      walkDelete(frame, node);
      return undefined;
    case 'raise_statement':
      checkRaise(frame, node, evaluate(frame, node.children[0]));
      return 'raise';
    case 'break_statement':
    case 'continue_statement':
      return 'jump';
    case 'assert_statement':
      evaluate(frame, node.children[0]);
      frame.branched = true;
      return undefined;
    default:
      return undefined;
  }
}
