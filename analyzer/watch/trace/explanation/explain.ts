/** Says which element of a value went bad and why, with the numbers in the dump. */
import type { Formula } from '../../../run/arithmetic';
import { isOperator } from '../../../run/graph';
import { type DenseTensor, statistics } from '../../../tensor';
import { elementCount, type Reading } from '../../../tensor/types';
import { type Diagnosis, diagnose, infer, largestOf, magnitudeText, numberText, overflow, REMEDIES } from './diagnosis';
import { indexText, lookupOf } from '../values/elements';
import { eachInFocus, type Interest } from '../search/focus';
import { type Health, isDense, kindOf, MINUS_INF, NAN, PLUS_INF } from '../values/health';
import { isInLayer, ofConstant, ofOperands, withCulprit } from './culprits';
import { placementOf } from './links';
import { type ExaminedOperand, examineOperands } from '../values/operands';
import { canBeBad, type Spot } from '../values/spots';
import type { Survey } from '../values/survey';

export interface Explanation extends Diagnosis {
  /** Such as `-inf at [0, 1]`. */
  readonly element: string;
  /** The element's position along the first axis. */
  readonly row?: number;
  /** An operand already held NaN at that element. */
  readonly isInherited?: boolean;
}

/** The largest absolute value among the finite elements, or NaN where that is not known. */
export async function magnitudeOf(survey: Survey, reading: Reading): Promise<number> {
  if (reading.kind === 'missing') return NaN;
  const { min = NaN, max = NaN } = await statistics(reading, survey.signal);
  return Math.max(Math.abs(min), Math.abs(max));
}

interface Witness {
  readonly index: number;
  readonly value: number;
  /** By operand position. */
  readonly inputs: readonly (number | undefined)[];
}

/** The element of the wanted kinds that owes least to the operands' own bad elements. */
async function findWitness(
  survey: Survey,
  result: DenseTensor,
  operands: readonly ExaminedOperand[],
  wanted: Interest,
) {
  const lookups = operands.map((operand) => lookupOf(operand, result.shape));
  let best: (Witness & { debt: number }) | undefined;
  await eachInFocus(result, wanted.focus, survey.signal, (index, value) => {
    if (!(kindOf(value) & wanted.kinds)) return false;
    const inputs = lookups.map((lookup) => lookup?.(index));
    const kinds = inputs.map((input, i) => (operands[i]?.isConstant ? 0 : kindOf(input ?? 0)));
    const debt = kinds.includes(NAN) ? 2 : kinds.some(Boolean) ? 1 : 0;
    if (!best || debt < best.debt) best = { index, value, inputs, debt };
    return debt === 0;
  });
  return best;
}

const INFINITY_TO_NAN: Partial<Record<Formula, string>> = {
  add: 'inf - inf',
  subtract: 'inf - inf',
  multiply: '0 × inf',
  divide: 'inf / inf',
  accumulate: 'it meets inf - inf or 0 × inf',
};

async function diagnoseWhole(
  survey: Survey,
  spot: Spot,
  operands: readonly ExaminedOperand[],
  result: number,
): Promise<Diagnosis> {
  const { spread, formula } = survey.arithmetic(spot.node);
  const kinds = operands.reduce((all, { health }) => all | health.kinds, 0);
  if (spread === 'rows' && kinds & PLUS_INF) return { what: 'a softmax over inf computes inf - inf' };
  if (spread === 'rows' && kinds === MINUS_INF) return { what: 'a whole row is -inf', remedy: REMEDIES.fullMask };
  if (kinds) return { what: (formula && INFINITY_TO_NAN[formula]) ?? 'an operand is not finite' };
  const known = await ofOperands(survey, spot, operands);
  if (known) return known;
  const { dtype = 'float32' } = spot.type;
  const tensors = operands.filter(
    ({ sources: [source] }) => source && canBeBad(source) && source.node.literal === undefined,
  );
  if (spot.health?.isVague)
    return { what: 'its recorded operands are finite', remedy: infer(formula, Infinity, dtype)?.remedy };
  if (tensors.length === 0 || tensors.some(({ health }) => health.unread)) {
    const inferred = infer(formula, result, dtype);
    if (!inferred) return { what: 'the dump does not show all its operands' };
    return {
      ...inferred,
      what: `the dump does not show all its operands, but if they were finite, the cause is this: ${inferred.what}`,
    };
  }
  const sizes = await Promise.all(tensors.map((operand) => magnitudeOf(survey, operand.read())));
  const largest = Math.max(0, ...sizes.filter(Number.isFinite));
  const text = magnitudeText(largest);
  if (formula === 'accumulate' && largest > 1) {
    const sum = overflow(`a sum over operands as large as ${text}`, dtype);
    return withCulprit(survey, sum, tensors[sizes.indexOf(largest)]);
  }
  const inferred = infer(formula, result, dtype);
  if (inferred) return inferred;
  const what = `its operands are finite${largest ? `, with magnitudes up to ${text}` : ''}`;
  return largest ** 2 > largestOf(dtype) ? overflow(`${what}, and the square of that`, dtype) : { what };
}

/** In the backward pass, the remedy is one for the forward operator. */
function forGradient(survey: Survey, spot: Spot, diagnosis: Diagnosis): Diagnosis {
  const { forward } = placementOf(survey.program, spot);
  const formula = forward && survey.arithmetic(forward).formula;
  if (diagnosis.overflow && spot.type.dtype === 'float16') return { ...diagnosis, remedy: REMEDIES.scaledGradient };
  if (diagnosis.zero === undefined) return diagnosis;
  if (formula === 'log') return { ...diagnosis, remedy: REMEDIES.log };
  return formula === 'sqrt' || formula === 'power' ? { ...diagnosis, remedy: REMEDIES.rootGradient } : diagnosis;
}

function diagnoseElement(survey: Survey, spot: Spot, operands: readonly ExaminedOperand[], witness: Witness) {
  const { spread, formula, operands: order = [...operands.keys()] } = survey.arithmetic(spot.node);
  const { inputs, value } = witness;
  const constant = operands.findIndex(({ isConstant, health }) => isConstant && health.kinds);
  const isElementwise = spread === 'elementwise';
  if (constant >= 0 && (!isElementwise || Object.is(inputs[constant], value))) {
    return ofConstant(`it takes ${numberText(value)} from a constant`, operands[constant]!);
  }
  const element = { operands: order.map((i) => inputs[i]), result: value, dtype: spot.type.dtype ?? 'float32' };
  const diagnosis = isElementwise ? diagnose(formula, element) : undefined;
  if (!diagnosis || spot.node.pass === 'backward') return diagnosis;
  if (constant >= 0) return ofConstant(diagnosis.what, operands[constant]!);
  const isHalfConstant = formula === 'cast' && operands[0]?.isConstant && element.dtype === 'float16';
  if (isHalfConstant) return { what: `${diagnosis.what}, and it is a constant`, remedy: REMEDIES.halfConstant };
  const position = diagnosis.zero ?? diagnosis.outside;
  return position === undefined ? diagnosis : withCulprit(survey, diagnosis, operands[order[position] ?? -1]);
}

/** These ask for an edit of the formula itself. */
const EDITS = new Set([
  REMEDIES.log,
  REMEDIES.divisor,
  REMEDIES.root,
  REMEDIES.rootGradient,
  REMEDIES.arc,
  REMEDIES.exp,
]);

const kindText = ({ kinds, isVague }: Health): string =>
  isVague ? 'a NaN or Inf' : kinds & NAN ? 'NaN' : kinds & PLUS_INF ? 'inf' : '-inf';

/** Explains one of the spot's elements that matter. */
export async function explain(survey: Survey, spot: Spot, wanted: Interest): Promise<Explanation> {
  const result = spot.read();
  const operands = await examineOperands(survey, spot);
  const lined = survey.arithmetic(spot.node).spread === 'elementwise' ? operands : [];
  const witness = isDense(result) ? await findWitness(survey, result, lined, wanted) : undefined;
  const shape = result.kind === 'missing' ? [] : result.shape;
  const place = witness && elementCount(shape) > 1 ? ` at ${indexText(witness.index, shape)}` : '';
  const isClamped = spot.health?.isClamped && !Number.isNaN(witness?.value);
  const value = isClamped ? 'a clamped overflow' : witness ? numberText(witness.value) : kindText(spot.health!);
  const element = `${value}${place}`;
  const row = place && witness ? Math.floor(witness.index / elementCount(shape.slice(1))) : undefined;
  if (!isOperator(spot.node) || survey.arithmetic(spot.node).formula === 'data') return { element, row, what: '' };
  const diagnosis =
    (witness && diagnoseElement(survey, spot, operands, witness)) ??
    (await diagnoseWhole(survey, spot, operands, witness?.value ?? (spot.health!.kinds & NAN ? NaN : Infinity)));
  const isInherited =
    witness?.inputs.some(Number.isNaN) || (lined.length === 0 && operands.some(({ health }) => health.kinds & NAN));
  const explanation = {
    element,
    isInherited,
    ...(spot.node.pass === 'backward' ? forGradient(survey, spot, diagnosis) : diagnosis),
  };
  const cannotEdit = EDITS.has(explanation.remedy ?? '') && isInLayer(survey, spot.node);
  return cannotEdit ? { ...explanation, remedy: REMEDIES.layer } : explanation;
}
