/** What the statements around a line say without being run. */
import { memoised } from '../../common/collections';
import type { Expression, FunctionDefinition, Statement } from '../../python/ast';

/** The statements directly under a header. */
export function bodyOf(statement: Statement): readonly Statement[] {
  if (statement.kind === 'if') return [...statement.body, ...statement.otherwise];
  return statement.kind === 'for' || statement.kind === 'while' || statement.kind === 'block' ? statement.body : [];
}

/** A statement and all under it, in order. */
export const withInner = (statement: Statement): Statement[] => [statement, ...bodyOf(statement).flatMap(withInner)];

/** The first and the last line of each loop. */
const loopsIn = memoised(({ body }: FunctionDefinition) =>
  body
    .flatMap(withInner)
    .filter(({ kind }) => kind === 'for' || kind === 'while')
    .map((loop) => [loop.span.line, withInner(loop).at(-1)?.span.endLine ?? 0] as const),
);

/** Whether one of a function's loops holds all of these lines, which can then run in any order. */
export const inOneLoop = (definition: FunctionDefinition, ...lines: number[]): boolean =>
  loopsIn(definition).some(([first, last]) => lines.every((line) => first <= line && line <= last));

function namesIn(target: Expression): string[] {
  if (target.kind === 'sequence') return target.items.flatMap(namesIn);
  if (target.kind === 'starred') return namesIn(target.value);
  if (target.kind === 'subscript') return namesIn(target.object);
  return target.kind === 'name' ? [target.name] : [];
}

/** The variables that some statements, or those under them, assign to. */
export const assignedNames = (statements: readonly Statement[]): string[] =>
  statements
    .flatMap(withInner)
    .flatMap((one) =>
      one.kind === 'delete' ? [] : 'targets' in one ? one.targets : 'target' in one ? [one.target] : [],
    )
    .flatMap(namesIn);
