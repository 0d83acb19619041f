/** Tells an operator that makes a condition true from one that only passes such a value on. */
import { isOperator, type Port } from '../run/graph';
import { arithmeticOf, type GraphRun } from '../run/run';
import { isFloat } from '../tensor/dtype';
import { elementCount, missing, type Reading } from '../tensor/types';
import { type Condition, isOverflow } from './conditions';
import { judge } from './judge';
import type { Subject } from './subjects';
import type { Verdict } from './verdict';

export const isMarkedByDevice = (result: Reading): boolean => 'overflowed' in result && result.overflowed === true;

/** The operands that could have passed the condition on. A flag, an index or a factor says nothing about sizes. */
function causes({ run, operator }: Subject, condition: Condition): Reading[] {
  const readings = operator.operands.flatMap(({ node }, position) => {
    const reading = run.operand(operator, position);
    const isSetting = node.literal !== undefined || (isOverflow(condition) && node.kind === 'constant');
    return reading.kind === 'missing' && isSetting ? [] : reading;
  });
  if (isOverflow(condition)) return readings;
  return readings.filter((one) => one.kind === 'missing' || (isFloat(one.dtype) && elementCount(one.shape) > 1));
}

/** A weight, or a copy or a cast of one. */
function isWeight(run: GraphRun, { node }: Port): boolean {
  if (node.kind === 'weight') return true;
  const { formula, spread } = arithmeticOf({ run, node });
  return (formula === 'cast' || spread === 'copies') && !!node.operands[0] && isWeight(run, node.operands[0]);
}

const isVector = (reading: Reading): boolean =>
  reading.kind !== 'missing' && reading.shape.filter((size) => size !== 1).length < 2;

/** Narrows the verdict on a result to a hit only if the condition holds for none of the operator's inputs. */
export async function atOrigin(
  subject: Subject,
  condition: Condition,
  verdict: Verdict,
  signal?: AbortSignal,
): Promise<Verdict> {
  const { run, port, operator } = subject;
  if (condition.name === 'OperatorOverflow' && isMarkedByDevice(subject.current())) {
    return { outcome: 'hit', comparisons: [], detail: 'the device marked it as having overflowed' };
  }
  if (verdict.outcome !== 'hit') return verdict;
  const { exchange, formula } = arithmeticOf({ run, node: operator });
  // Its inputs do not show what an operator takes from other ranks.
  if (!isOperator(port.node) || exchange?.receives) return { outcome: 'clear' };
  const previous = () => missing('origin=True does not compare steps');
  const trials = causes(subject, condition).map((current) => ({ condition, current, previous }));
  const verdicts = await judge(trials, { signal });
  const isIndex = !isFloat(port.node.outputs[port.slot]?.dtype ?? 'float32');
  // The stable forms of losses and of softmax subtract terms that are often equal.
  const cancels = condition.name === 'TensorAllZero' && formula === 'subtract';
  // A gate that starts at zero, and its product, are still too small for float16 after the first updates.
  const isGated =
    condition.name === 'TensorAllZero' &&
    (formula === 'cast' || formula === 'multiply') &&
    operator.operands.some((operand, position) => isWeight(run, operand) && isVector(run.operand(operator, position)));
  const isByDesign = !isOverflow(condition) && (isIndex || cancels || isGated || verdicts.length === 0);
  if (isByDesign || verdicts.some(({ outcome }) => outcome === 'hit')) return { outcome: 'clear' };
  const unknown = verdicts.find((input) => 'reason' in input);
  if (unknown) return { ...unknown, reason: `an input of ${operator.name} is not known: ${unknown.reason}` };
  return isOverflow(condition) && verdicts.length > 0
    ? { ...verdict, detail: `${verdict.detail}, from finite inputs` }
    : verdict;
}
