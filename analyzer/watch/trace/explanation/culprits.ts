/** Follows the operand at fault to something that the user can change. */
import { type GraphNode, isOperator } from '../../../run/graph';
import { readElements, statistics } from '../../../tensor';
import { elementCount } from '../../../tensor/types';
import { isDense } from '../values/health';
import { type ExaminedOperand, type Operand, operandsOf } from '../values/operands';
import type { Spot } from '../values/spots';
import type { Survey } from '../values/survey';
import { type Diagnosis, largestOf, numberText, REMEDIES } from './diagnosis';
import { linkOf, mention } from './links';

const MOST_LABELS = 2 ** 20;

const isSetting = ({ isConstant, sources: [source] }: Operand): boolean =>
  isConstant || source?.node.literal !== undefined;

/** The weight or input that a value is, but for its shape, its type and an added epsilon. Else the value's maker. */
function sourceOf(survey: Survey, operand: Operand | undefined): Spot | undefined {
  const maker = (from: Spot | undefined, passes: (node: GraphNode) => boolean): Spot | undefined => {
    let spot = from;
    while (spot && !spot.target && passes(spot.node)) {
      const [only, other] = operandsOf(survey, spot).filter((one) => !isSetting(one));
      if (!only || (other && spot.node.kind !== 'view')) break;
      spot = only.sources[0];
    }
    return spot;
  };
  const near = maker(operand?.sources[0], ({ kind }) => kind === 'view');
  const far = maker(near, (node) => node.kind === 'view' || /^(cast|add)$/.test(survey.arithmetic(node).formula ?? ''));
  return far && (far.node.kind === 'weight' || far.node.kind === 'input') ? far : near;
}

const stateRemedy = ({ kind, name }: GraphNode): string =>
  kind === 'weight' ? `Check how ${name} is initialized, loaded and updated.` : REMEDIES.data;

/** Adds where the number at fault came from, and the remedy that suits its maker. */
export function withCulprit(survey: Survey, diagnosis: Diagnosis, operand: Operand | undefined): Diagnosis {
  const source = sourceOf(survey, operand);
  if (!source || source.node.kind === 'constant') return diagnosis;
  const isZero = diagnosis.zero !== undefined;
  const link = linkOf(survey.program, source);
  if (source.node.kind === 'weight' || source.node.kind === 'input') {
    const remedy = [
      stateRemedy(source.node),
      ...(isInLayer(survey, link.shownAt.node) ? [] : [diagnosis.remedy ?? '']),
    ];
    const what = `${diagnosis.what}. ${isZero ? 'The 0' : 'That'} came from the ${link.label}`;
    return { ...diagnosis, what, remedy: remedy.join(' ').trim() };
  }
  if (!isZero) return diagnosis;
  const what = `${diagnosis.what}. The 0 came from ${mention(link)}`;
  const { formula } = survey.arithmetic(source.node);
  if (diagnosis.remedy !== REMEDIES.log) return { ...diagnosis, what };
  if (formula === 'softmax') return { what: `${what}, which saturated`, remedy: REMEDIES.logOfSoftmax };
  return { what, remedy: formula === 'sigmoid' ? REMEDIES.logOfSigmoid : diagnosis.remedy };
}

/** For an infinite constant that an operator turns into NaN or hands on. */
export function ofConstant(what: string, { read, sources }: ExaminedOperand): Diagnosis {
  const reading = read();
  const dtype = reading.kind === 'missing' ? sources[0]?.type.dtype : reading.dtype;
  if (dtype !== 'float16') return { what, remedy: what.includes('×') ? REMEDIES.maskProduct : undefined };
  const cause = `A constant beyond ±${largestOf(dtype)}, such as -1e9, is infinite in float16`;
  return { what: `${what}. ${cause}`, remedy: REMEDIES.halfConstant };
}

function integersIn(operand: Operand | undefined): number[] {
  const literal = operand?.sources[0]?.node.literal;
  if (literal !== undefined) return [literal].flat().map(Number);
  const reading = operand?.read();
  return reading && isDense(reading) ? [...readElements(reading, 0, MOST_LABELS)] : [];
}

function labelOutOfRange([logits, labels]: readonly Operand[]): Diagnosis | undefined {
  const reading = logits?.read();
  const classes = reading && reading.kind !== 'missing' ? reading.shape.at(-1) : undefined;
  const given = integersIn(labels);
  const sample = classes === undefined ? -1 : given.findIndex((label) => label < 0 || label >= classes);
  if (sample < 0) return undefined;
  return {
    what: `the label of sample ${sample} is ${given[sample]}, and there are only the classes 0 to ${classes! - 1}`,
    remedy: 'Count the labels from 0, or give the last layer one output for each class.',
  };
}

/** An alignment takes a frame for each label, and a blank between two that are equal. */
function targetTooLong([, targets, inputLengths, targetLengths]: readonly Operand[]): Diagnosis | undefined {
  const [labels, frames, lengths] = [integersIn(targets), integersIn(inputLengths), integersIn(targetLengths)];
  const reading = targets?.read();
  const width = reading && isDense(reading) && reading.shape.length === 2 ? reading.shape[1]! : undefined;
  for (const [sample, length] of width === undefined ? [] : lengths.entries()) {
    const target = labels.slice(sample * width!, sample * width! + length);
    const needed = length + target.filter((label, i) => label === target[i - 1]).length;
    if (needed <= (frames[sample] ?? Infinity)) continue;
    const shown = target.length > 12 ? [...target.slice(0, 12), '…'] : target;
    return {
      what: `the target of sample ${sample}, [${shown.join(', ')}], needs ${needed} frames, and its input has ${frames[sample]}`,
      remedy: 'Give such samples longer inputs, leave them out, or pass zero_infinity=True to the loss.',
    };
  }
  return undefined;
}

async function negativeVariance(survey: Survey, operands: readonly Operand[]): Promise<Diagnosis | undefined> {
  const reading = operands[4]?.read();
  if (!reading || reading.kind === 'missing' || elementCount(reading.shape) === 0) return undefined;
  const { min = 0 } = await statistics(reading, survey.signal);
  const what = `the square root of a negative variance, ${numberText(min)}`;
  return min < 0 ? withCulprit(survey, { what }, operands[4]) : undefined;
}

/** What is wrong with the finite operands of an operator that does many things at once. */
export async function ofOperands(survey: Survey, { node }: Spot, operands: readonly Operand[]) {
  const { formula } = survey.arithmetic(node);
  if (formula === 'sparse-cross-entropy') return labelOutOfRange(operands);
  if (formula === 'ctc') return targetTooLong(operands);
  return formula === 'batch-norm' ? negativeVariance(survey, operands) : undefined;
}

/** Whether one of the framework's own layers or losses made the operator, so that the user cannot edit its operands. */
export function isInLayer(survey: Survey, node: GraphNode): boolean {
  const { dialect } = survey.program.run;
  const stack = isOperator(node) ? (node.stacks[0] ?? []) : [];
  const own = stack.findIndex(({ library }) => !library);
  return stack.slice(0, own < 0 ? undefined : own).some((frame) => dialect.isStockLayer?.(frame));
}
