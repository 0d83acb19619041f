/**
 * Decides which of an operator's bad operands made its result bad. A tensor can hold a harmless -inf beside a harmful
 * NaN, so the question is always asked for the kinds that matter further on.
 */
import type { Arithmetic } from '../../../run/arithmetic';
import type { DenseTensor } from '../../../tensor';
import { elementCount, type Reading } from '../../../tensor/types';
import { routeOf } from './copies';
import { broadcastIndex, eachBadElement, lookupOf } from '../values/elements';
import { Culprits, eachInFocus, type Focus, type Interest, MOST_ELEMENTS } from './focus';
import { ANY, INF, isDense, kindOf, type Kinds, MINUS_INF, NAN, PLUS_INF } from '../values/health';
import type { ExaminedOperand } from '../values/operands';
import type { Spot } from '../values/spots';
import type { Survey } from '../values/survey';

export interface Blame {
  /** For each operand, what matters in it. Kinds that it lacks may lie under a NaN that overwrote them. */
  readonly matters: readonly Interest[];
  /** Some element went bad although the operands' elements there were good. */
  readonly fresh: boolean;
  /** The operator passes on only some elements, and it is not known which. */
  readonly mayDrop?: boolean;
}

interface Question {
  readonly survey: Survey;
  readonly arithmetic: Arithmetic;
  readonly operands: readonly ExaminedOperand[];
  readonly result: DenseTensor;
  readonly wanted: Kinds;
  readonly focus?: Focus;
}

/** The kinds that would matter in an operand of an elementwise operator, were they there. */
const wouldMatter = ({ arithmetic, wanted }: Question): Kinds =>
  arithmetic.formula === 'exp' ? wanted & ~MINUS_INF : wanted;

async function blameElements(question: Question): Promise<Blame | undefined> {
  const { survey, arithmetic, operands, result, wanted } = question;
  const lookups = operands.map((operand) => lookupOf(operand, result.shape));
  const suspects = [...operands.keys()].filter((position) => operands[position]!.health.kinds);
  if (suspects.some((position) => !lookups[position])) return undefined;
  const [condition, whenTrue, whenFalse] = arithmetic.operands ?? [0, 1, 2];
  const choose = arithmetic.formula === 'select' ? lookups[condition!] : undefined;
  const places = operands.map((operand) => {
    const reading = operand.read();
    return isDense(reading) ? broadcastIndex(reading.shape, result.shape) : undefined;
  });
  const guilty = operands.map((operand) => new Culprits(operand));
  let fresh = false;
  await eachInFocus(result, question.focus, survey.signal, (index, value) => {
    const involved = choose ? [choose(index) ? whenTrue! : whenFalse!] : suspects;
    const inputs = involved.map((position) => lookups[position]?.(index) ?? 0);
    const isWanted = (kindOf(value) & wanted) !== 0;
    const blamed = inputs.some(Number.isNaN) ? wanted : isWanted ? ANY : 0;
    for (const [i, position] of involved.entries()) {
      if (kindOf(inputs[i]!) & blamed) guilty[position]?.add(inputs[i]!, places[position]?.(index));
    }
    fresh ||= isWanted && inputs.every(Number.isFinite);
  });
  return {
    matters: guilty.map(({ kinds, focus }, i) => ({
      kinds: kinds && kinds | (wouldMatter(question) & ~operands[i]!.health.kinds),
      focus,
    })),
    fresh: fresh && !operands.some(({ health }) => health.unread),
  };
}

/** Undefined when it is not known where the operator takes each element from. */
async function blameCopies({ node }: Spot, question: Question): Promise<Blame | undefined> {
  const { survey, operands, result, wanted, focus } = question;
  const route = routeOf(survey, node, operands, result.shape);
  if (!route) return undefined;
  const guilty = operands.map((operand) => new Culprits(operand));
  await eachInFocus(result, focus, survey.signal, (index, value) => {
    const [position, source] = route(index, value);
    if (kindOf(value) & wanted) guilty[position]?.add(value, source);
  });
  const matters = guilty.map(({ kinds, focus }, i) => ({
    kinds: kinds && kinds | (wanted & ~operands[i]!.health.kinds),
    focus,
  }));
  return { matters, fresh: false };
}

/** A softmax turns -inf into 0, unless its row holds nothing else. */
async function blameRows({ survey, arithmetic, operands, wanted, result }: Question): Promise<Blame | undefined> {
  const input = operands[0]?.read();
  const size = arithmetic.axis === undefined ? undefined : result.shape.at(arithmetic.axis);
  if (!input || !isDense(input) || !size) return undefined;
  const stride = elementCount(result.shape.slice(arithmetic.axis).slice(1));
  const masked = new Map<number, number>();
  let kinds = NAN | PLUS_INF | (arithmetic.formula === 'log-softmax' ? wanted & MINUS_INF : 0);
  await eachBadElement(input, survey.signal, (index, value) => {
    if (value !== -Infinity) return false;
    const row = index - (Math.floor(index / stride) % size) * stride;
    masked.set(row, (masked.get(row) ?? 0) + 1);
    if (masked.get(row) === size) kinds |= MINUS_INF;
    return (kinds & MINUS_INF) !== 0;
  });
  return { matters: operands.map((_, position) => ({ kinds: position === 0 ? kinds : 0 })), fresh: false };
}

const sizeOf = (reading: Reading): number => (reading.kind === 'missing' ? 0 : elementCount(reading.shape));

const mayDrop = ({ operands, result, focus }: Question): boolean =>
  focus !== undefined || operands.some(({ read }) => sizeOf(read()) > elementCount(result.shape));

/** Once a run has broken, most tensors are full of NaN, and reading their elements would tell nothing. */
const isFull = ({ health }: Spot, { shape }: DenseTensor): boolean =>
  (health?.counts?.nanCount ?? 0) >= Math.min(elementCount(shape), MOST_ELEMENTS);

export async function blame(
  survey: Survey,
  spot: Spot,
  operands: readonly ExaminedOperand[],
  { kinds: wanted, focus }: Interest,
): Promise<Blame> {
  const arithmetic = survey.arithmetic(spot.node);
  const all = (kinds: Kinds): Blame => ({ matters: operands.map(() => ({ kinds })), fresh: false });
  const result = spot.read();
  const own = spot.health?.kinds ?? 0;
  const present = operands.reduce((kinds, { health }) => kinds | health.kinds, 0);
  // A kind that an operand has and a copy lacks was left behind.
  const roughly = all(arithmetic.spread === 'copies' ? wanted & (own | ~present) : ANY);
  if (!isDense(result) || !present || arithmetic.spread === 'mixes') return roughly;
  const question = { survey, arithmetic, operands, result, wanted, focus };
  if (arithmetic.spread === 'rows') return (await blameRows(question)) ?? roughly;
  const isAllNaN = !focus && !((own | present) & INF) && isFull(spot, result);
  if (arithmetic.spread === 'copies') {
    const keepsAll = spot.node.kind === 'view' || arithmetic.formula === 'transpose';
    return isAllNaN && keepsAll
      ? roughly
      : ((await blameCopies(spot, question)) ?? { ...roughly, mayDrop: mayDrop(question) });
  }
  if (isAllNaN && arithmetic.formula !== 'select') return all(wouldMatter(question));
  return (await blameElements(question)) ?? roughly;
}
