/** The value of the name or attribute chain at a position in a function's source. */
import { elementCount, missing } from '../../tensor/types';
import type { Value } from '../../tensor/value';
import type { PythonFile } from '../files/python-file';
import type { Visit } from '../program';
import { covers, coversLine, type Expression, type Span, type Statement } from '../../python/ast';
import type { Line } from './history';

const OWN_VARIABLE = missing('it belongs to a comprehension or a lambda, and the recording follows whole statements');

const isExpression = (value: unknown): value is Expression =>
  value instanceof Object && 'kind' in value && 'span' in value;

/** The expressions directly inside an expression, or inside a statement's header. */
function partsOf(node: object): Expression[] {
  return Object.entries(node).flatMap(([key, value]: [string, unknown]) => {
    const isBlock = (key === 'body' || key === 'otherwise') && Array.isArray(value) && !isLambda(node);
    if (key === 'span' || isBlock || !(value instanceof Object)) return [];
    return isExpression(value) ? [value] : partsOf(value);
  });
}

const isLambda = (node: object): boolean => 'name' in node && node.name === '<lambda>';

const namesIn = (target: Expression): string[] =>
  target.kind === 'name' ? [target.name] : partsOf(target).flatMap(namesIn);

function boundBy(expression: Expression): string[] {
  if (expression.kind === 'lambda') return expression.definition.parameters.map(({ name }) => name);
  return expression.kind === 'comprehension' ? expression.clauses.flatMap(({ target }) => namesIn(target)) : [];
}

/** The expressions around a position, outermost first. */
function pathTo(statement: Statement, row: number, column: number): Expression[] {
  const path: Expression[] = [];
  for (let node: object | undefined = statement; node;) {
    const inner: Expression | undefined = partsOf(node).find(({ span }) => covers(span, row, column));
    if (inner) path.push(inner);
    node = inner;
  }
  return path;
}

function targetsOf(statement: Statement): readonly Expression[] {
  return 'targets' in statement ? statement.targets : 'target' in statement ? [statement.target] : [];
}

const integer = (value: number): Value => ({ kind: 'constant', value });

function memberOf(owner: Value, name: string): Value | undefined {
  if (owner.kind === 'missing') return owner;
  if (owner.kind === 'object') return owner.member(name);
  if (owner.kind === 'sequence') return owner.items[owner.fields?.indexOf(name) ?? -1];
  if (owner.kind !== 'tensor' || !['shape', 'ndim', 'size', 'dtype'].includes(name)) return undefined;
  const reading = owner.read();
  if (reading.kind === 'missing') return reading;
  if (reading.kind === 'summary' && reading.lacks) return undefined;
  const { shape, dtype } = reading;
  if (name === 'shape') return { kind: 'sequence', type: 'tuple', items: shape.map(integer) };
  return name === 'dtype'
    ? { kind: 'constant', value: dtype }
    : integer(name === 'ndim' ? shape.length : elementCount(shape));
}

function valueOf(chain: Expression, lookup: (name: string) => Value | undefined): Value | undefined {
  if (chain.kind === 'name') return lookup(chain.name);
  if (chain.kind === 'constant') return chain;
  if (chain.kind === 'unary' && chain.operator === '-' && chain.operand.kind === 'constant')
    return integer(-Number(chain.operand.value));
  const owner = chain.kind === 'attribute' || chain.kind === 'subscript' ? valueOf(chain.object, lookup) : undefined;
  if (owner && chain.kind === 'attribute') return memberOf(owner, chain.name);
  const key = owner && chain.kind === 'subscript' ? valueOf(chain.index, lookup) : undefined;
  if (key?.kind !== 'constant') return undefined;
  if (owner?.kind === 'object') return owner.member(String(key.value));
  return owner?.kind === 'sequence' && typeof key.value === 'number' ? owner.items.at(key.value) : undefined;
}

/** As this line saw or assigned it, else as its last run in the same call did, else as its next will. */
export function tokenAt(
  file: PythonFile,
  line: Line,
  row: number,
  column: number,
  visitOf: (line: Line) => Visit,
): { span: Span; value: Value } | undefined {
  const { lines, function: running } = line.activation;
  const definition = file.functionAt(row);
  const parameter = definition?.parameters.find(({ span }) => covers(span, row, column));
  if (parameter && definition?.span.line === running.span.line && lines[0]) {
    const value = visitOf(lines[0]).before.lookup(parameter.name);
    return value && { span: parameter.span, value };
  }
  const statement = file.syntax.statements.findLast(({ span }) => covers(span, row, column));
  const path = statement ? pathTo(statement, row, column) : [];
  const token = path.at(-1);
  if (!statement || (token?.kind !== 'name' && token?.kind !== 'attribute')) return undefined;
  const now = lines.indexOf(line);
  const isThere = ({ span }: Line): boolean => coversLine(span, statement.span.line);
  const ran = lines.slice(0, now + 1).findLast(isThere) ?? lines.slice(now + 1).find(isThere);
  if (!ran) return undefined;

  const { before, after } = visitOf(ran);
  const hidden = new Set(path.flatMap(boundBy));
  const isWithin = (target: Expression): boolean => path.includes(target);
  const isAssigned = targetsOf(statement).some(isWithin) && !path.some(({ kind }) => kind === 'subscript');
  // Of a line's several statements, only the first sees what the line began with, and the last leaves what it ends with.
  const isShared = isAssigned ? statement.span.endColumn < ran.span.endColumn : statement.span.column > ran.span.column;
  const lookup = (name: string): Value | undefined => {
    if (hidden.has(name)) return OWN_VARIABLE;
    if (isShared && ran.before.get(name) !== ran.after.get(name))
      return missing('another statement of this line changes it');
    return (isAssigned ? after : before).lookup(name);
  };
  const value = valueOf(token, lookup);
  return value && { span: token.span, value };
}
