/**
 * Decides which of an operator's bad operands made its result bad. A tensor can hold a harmless -inf beside a harmful
 * NaN, so the question is always asked for the kinds that matter further on.
 */
import type { Arithmetic } from '../../run/arithmetic';
import type { DenseTensor } from '../../tensor';
import { elementCount } from '../../tensor/types';
import { eachBadElement, lookupOf } from './elements';
import { ANY, INF, isDense, kindOf, type Kinds, MINUS_INF, NAN, PLUS_INF } from './health';
import type { ExaminedOperand } from './operands';
import type { Spot } from './spots';
import type { Survey } from './survey';

export interface Blame {
  /** For each operand, the kinds that matter in it. Those that it lacks may lie under a NaN that overwrote them. */
  readonly matters: readonly Kinds[];
  /** Some element went bad although the operands' elements there were good. */
  readonly fresh: boolean;
}

interface Question {
  readonly survey: Survey;
  readonly arithmetic: Arithmetic;
  readonly operands: readonly ExaminedOperand[];
  readonly result: DenseTensor;
  readonly wanted: Kinds;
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
  const guilty = operands.map(() => 0);
  let fresh = false;
  await eachBadElement(result, survey.signal, (index, value) => {
    const involved = choose ? [choose(index) ? whenTrue! : whenFalse!] : suspects;
    const kinds = involved.map((position) => kindOf(lookups[position]?.(index) ?? 0));
    const underNaN = kinds.includes(NAN);
    const isWanted = (kindOf(value) & wanted) !== 0;
    for (const [i, kind] of kinds.entries()) guilty[involved[i]!]! |= underNaN ? kind & wanted : isWanted ? kind : 0;
    fresh ||= isWanted && !kinds.some(Boolean);
  });
  return {
    matters: guilty.map((kinds, i) => kinds && kinds | (wouldMatter(question) & ~operands[i]!.health.kinds)),
    fresh: fresh && !operands.some(({ health }) => health.unread),
  };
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
  return { matters: operands.map((_, position) => (position === 0 ? kinds : 0)), fresh: false };
}

export async function blame(
  survey: Survey,
  spot: Spot,
  operands: readonly ExaminedOperand[],
  wanted: Kinds,
): Promise<Blame> {
  const arithmetic = survey.arithmetic(spot.node);
  const all = (kinds: Kinds): Blame => ({ matters: operands.map(() => kinds), fresh: false });
  if (arithmetic.spread === 'copies') return all(wanted);
  const result = spot.read();
  const present = operands.reduce((kinds, { health }) => kinds | health.kinds, 0);
  if (!isDense(result) || !present) return all(ANY);
  const question = { survey, arithmetic, operands, result, wanted };
  if (arithmetic.spread === 'rows') return (await blameRows(question)) ?? all(ANY);
  if (arithmetic.spread === 'mixes') return all(ANY);
  // Once a run has broken, most tensors hold nothing but NaN, and reading their elements would tell nothing.
  const onlyNaN = !((present | (spot.health?.kinds ?? 0)) & INF) && arithmetic.formula !== 'select';
  return onlyNaN ? all(wouldMatter(question)) : ((await blameElements(question)) ?? all(ANY));
}
