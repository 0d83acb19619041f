/** Finds the lines that call a cell, from its name and its owner's class, for dumps that record no stacks. */
import { ensure, once } from '../../common/collections';
import type { RecordedFrame } from '../../run/graph';
import type { CallSiteFinder } from '../../run/run';
import type { Expression, FunctionDefinition } from '../../python/ast';
import type { PythonFile } from './python-file';

const isOwn = (expression: Expression, attribute: string): boolean =>
  expression.kind === 'attribute' &&
  expression.name === attribute &&
  expression.object.kind === 'name' &&
  expression.object.name === 'self';

/** The calls of `self.NAME`, of an item of it, or of the variable of a loop over it. */
function callsIn(file: PythonFile, method: FunctionDefinition, attribute: string): RecordedFrame[] {
  const holds = (expression: Expression): boolean =>
    isOwn(expression, attribute) ||
    (expression.kind === 'subscript' && holds(expression.object)) ||
    (expression.kind === 'call' && expression.args.some(({ value }) => isOwn(value, attribute)));
  const variables = file.syntax.statements.flatMap((statement) => {
    if (statement.kind !== 'for' || !holds(statement.source) || file.functionAt(statement.span.line) !== method)
      return [];
    const { target } = statement;
    return (target.kind === 'sequence' ? target.items : [target]).flatMap((item) =>
      item.kind === 'name' ? item.name : [],
    );
  });
  const isCall = (call: Expression): boolean =>
    call.kind === 'call' && (call.callee.kind === 'name' ? variables.includes(call.callee.name) : holds(call.callee));
  const lines = [...file.syntax.operations]
    .filter(([line]) => file.functionAt(line) === method)
    .sort(([a], [b]) => a - b);
  return lines.flatMap(([line, operations]) =>
    operations.filter(isCall).map(() => ({ file: file.path, line, library: false })),
  );
}

/** `files` gives the user's files that hold a word. Only one class may fit: a guess would put tensors on wrong lines. */
export function callSiteFinder(callMethod: string, files: (word: string) => PythonFile[]): CallSiteFinder {
  const found = new Map<string, readonly RecordedFrame[]>();
  const candidates = once(() => files(callMethod));
  return ({ owner, attribute }) =>
    ensure(found, `${owner} ${attribute}`, () => {
      const isMethod = ({ name, qualifiedName }: FunctionDefinition): boolean =>
        name === callMethod && (!owner || qualifiedName.split('.').at(-2) === owner);
      const [only = [], other] = candidates()
        .flatMap((file) => file.syntax.functions.filter(isMethod).map((method) => callsIn(file, method, attribute)))
        .filter((calls) => calls.length > 0);
      return other ? [] : only;
    });
}
