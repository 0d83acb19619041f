import { fields, type Node } from '../../../analyzer/python/tree';
import { type Frame, ONLY_PARSED, PERHAPS_INFERRED, REACHED } from '../model/frame';
import { isVariable, join, literalOf, type Scalar, UNKNOWN, type Value } from '../model/values';
import { checkIdentity, checkInversion } from '../rules/values';
import { walkCondition } from './branches';

const truth = (literal: boolean | undefined): Scalar => ({ kind: 'scalar', type: 'bool', literal });

/** The tensor that an elementwise operator gives, if an operand is one. */
function elementwise(
  left: Value,
  right: Value,
  dtype: (own: string | undefined) => string | undefined,
): Value | undefined {
  const [tensor, other] = left.kind === 'tensor' ? [left, right] : [right, left];
  if (tensor.kind !== 'tensor' || !/^(tensor|scalar|unknown)$/.test(other.kind)) return undefined;
  const otherMany = other.kind === 'tensor' ? other.many : other.kind === 'scalar' ? false : undefined;
  const agrees = other.kind === 'scalar' || (other.kind === 'tensor' && other.dtype === tensor.dtype);
  return {
    kind: 'tensor',
    variable: isVariable(left) || isVariable(right),
    many: tensor.many || otherMany || (tensor.many === false && otherMany === false ? false : undefined),
    dtype: dtype(agrees ? tensor.dtype : undefined),
  };
}

export function combine(left: Value, operator: string, right: Value): Value {
  const tensor = elementwise(left, right, (dtype) => (dtype?.includes('float') ? dtype : undefined));
  if (tensor?.kind === 'tensor') return operator === '@' ? { ...tensor, many: undefined } : tensor;
  if (left.kind === 'scalar' && right.kind === 'scalar') {
    const type = left.type === right.type && /^(\+|-|\*|\/\/|%)$/.test(operator) ? left.type : undefined;
    return {
      kind: 'scalar',
      type: type === 'bool' ? 'int' : type,
      variable: left.variable || right.variable,
      counter: left.counter || right.counter,
    };
  }
  const [vague, other] = left.kind === 'unknown' ? [left, right] : [right, left];
  return vague.kind === 'unknown' && other.kind === 'scalar' ? vague : UNKNOWN;
}

export function evaluateBinary(frame: Frame, node: Node): Value {
  const [left, right] = node.children;
  if (!left || !right) return UNKNOWN;
  return combine(frame.evaluate(left), frame.file.operatorBetween(left, right), frame.evaluate(right));
}

function compare(left: Value, operator: string, right: Value): Value {
  const [a, b] = [literalOf(left), literalOf(right)];
  if (operator === 'is' || operator === 'is not') {
    // An annotation does not rule out None, so only a literal settles this.
    return truth(b === null && a !== undefined ? (a === null) === (operator === 'is') : undefined);
  }
  if (operator.endsWith('in') || a === null || b === null) return UNKNOWN;
  if (a !== undefined && typeof a === typeof b && /^[=!]=$/.test(operator))
    return truth((a === b) === (operator === '=='));
  return elementwise(left, right, () => 'bool') ?? UNKNOWN;
}

export function evaluateComparison(frame: Frame, node: Node): Value {
  const values = node.children.map((operand) => frame.evaluate(operand));
  const [left, right] = node.children;
  if (!left || !right || values.length > 2) return UNKNOWN;
  const operator = frame.file.operatorBetween(left, right);
  if (operator.startsWith('is')) checkIdentity(frame, node, operator, values[0]!, values[1]!);
  return compare(values[0]!, operator, values[1]!);
}

export function evaluateUnary(frame: Frame, node: Node): Value {
  const operand = frame.evaluate(node.children[0]);
  const operator = frame.file.text[node.start];
  if (operator === '~') checkInversion(frame, node, operand);
  if (operand.kind === 'tensor') return { kind: 'tensor', variable: operand.variable, many: operand.many };
  if (operand.kind !== 'scalar' || operand.type === 'bool') return UNKNOWN;
  return {
    ...operand,
    literal: operator === '-' && typeof operand.literal === 'number' ? -operand.literal : undefined,
  };
}

export function evaluateNot(frame: Frame, node: Node): Value {
  const { known, variable } = walkCondition(frame, node.children[0]);
  return variable ? { kind: 'scalar', type: 'bool', variable } : known === undefined ? UNKNOWN : truth(!known);
}

export function evaluateLogical(frame: Frame, node: Node): Value {
  const [left, right] = [fields(node, 'left')[0], fields(node, 'right')[0]];
  if (!left || !right) return UNKNOWN;
  const { known, variable, value } = walkCondition(frame, left);
  const goesOn = known === undefined ? undefined : known === (frame.file.operatorBetween(left, right) === 'and');
  const reach = goesOn || variable ? REACHED : goesOn === false ? ONLY_PARSED : PERHAPS_INFERRED;
  const second = frame.within(reach, () => frame.evaluate(right));
  return goesOn === undefined ? join(value, second) : goesOn ? second : value;
}
