/** One hop back from a bad value. */
import { isOperator } from '../../../run/graph';
import { blame } from './blame';
import type { Cause, Causes } from './cause';
import type { Interest } from './focus';
import { ANY, looksSame, NAN } from '../values/health';
import { causesAcrossCalls, causesOfIncoming } from './history';
import { type ExaminedOperand, examineOperands, handedOver, operandsOf } from '../values/operands';
import { canBeBad, lacksEdges, type Spot, valuesBefore } from '../values/spots';
import type { Survey } from '../values/survey';

const NAMED_GAPS = 3;

function unreadText(unread: readonly Spot[]): string {
  const names = [...new Set(unread.map(({ node }) => node.name))];
  const more = names.length > NAMED_GAPS ? ` and ${names.length - NAMED_GAPS} more` : '';
  const reason = unread[0]?.health?.unread?.reason;
  return `The path runs through ${names.slice(0, NAMED_GAPS).join(', ')}${more}, which the dump lacks (${reason}). The origin may lie in that gap.`;
}

const badBefore = (survey: Survey, { run, node }: Spot): Promise<Spot[]> =>
  survey.badAmong(valuesBefore(run, node.index).filter((spot) => spot.node.kind !== 'carried'));

const GUESSED =
  'A call or control flow handed over a value without recording which, so the path takes the latest bad one that fits.';

/** What a value that the dump lacks was made of. */
async function upstream(survey: Survey, spot: Spot): Promise<{ sources: Spot[]; isGuess?: boolean }> {
  if (spot.node.kind !== 'carried') {
    return { sources: operandsOf(survey, spot).flatMap(({ sources }) => sources.filter(canBeBad)) };
  }
  const candidates = handedOver(spot);
  const bad = await survey.badAmong(candidates);
  const latest = spot.node.mayHold ? bad.slice(0, 1) : bad.filter(({ run }) => run === bad[0]?.run);
  return latest.length > 0 ? { sources: latest, isGuess: candidates.length > 1 } : { sources: candidates };
}

/** Looks back through values that the dump lacks, for the nearest bad ones. */
export async function lookThrough(survey: Survey, start: readonly Spot[]): Promise<Causes> {
  const seen = new Set(start);
  const [bad, unread]: [Spot[], Spot[]] = [[], []];
  let guess: string | undefined;
  for (const spot of seen) {
    const health = await survey.health(spot);
    if (health.kinds && spot.node.kind !== 'constant') bad.push(spot);
    if (!health.unread) continue;

    const { sources, isGuess } = await upstream(survey, spot);
    for (const source of sources) seen.add(source);
    if (isGuess) guess = GUESSED;
    // A carried value hides no computation. It is a gap only if it may be a bad value that is not among the candidates.
    const isKnown =
      spot.node.kind === 'carried' && (isGuess !== undefined || (await badBefore(survey, spot)).length === 0);
    if (!isKnown) unread.push(spot);
  }

  const gap = unread.length > 0 ? unreadText(unread) : guess;
  return { causes: bad.map((spot) => ({ spot, kinds: ANY, gap })), fresh: bad.length === 0, gap };
}

async function causesOfCarried(survey: Survey, spot: Spot, { kinds, focus }: Interest): Promise<Causes> {
  const candidates = handedOver(spot);
  const bad = [...(await survey.badAmong(candidates)), ...(await badBefore(survey, spot))];
  const same = bad.find((other) => looksSame(other.read(), spot.read()));
  if (same) return { causes: [{ spot: same, kinds, focus }], fresh: false };
  if (survey.program.run.dialect.whyUnlogged) {
    const gap = `The dump lacks the operator that made ${spot.node.name}. The origin may lie in that gap.`;
    const latest = bad.at(-1);
    if (latest) return { causes: [{ spot: latest, kinds: ANY, gap }], fresh: false };
    return { causes: [], fresh: true, gap, entry: 'No recorded operator made it' };
  }
  if (!spot.node.mayHold && spot.run === spot.run.call.runs[0]) return causesOfIncoming(survey, spot);
  const unread = candidates.filter(({ health }) => health?.unread);
  const hidden = await lookThrough(survey, unread);
  const entry = 'Control flow handed it over, and no earlier graph of the call returned it';
  return { ...hidden, entry, gap: hidden.gap ?? 'It may be an argument, a weight or a constant of the call.' };
}

function blindSpot(survey: Survey, spot: Spot): string | undefined {
  if (lacksEdges(spot.run)) return 'The graph could not be read, so this is only the first bad value in time.';
  if (!survey.arithmetic(spot.node).exchange?.receives) return undefined;
  return `${spot.node.type} takes values from other ranks. The origin may lie in a rank that is not in the dump.`;
}

/** A copy makes no bad value, and a sum or a product no NaN, out of finite numbers of ordinary size. */
function guiltyInput(survey: Survey, { node, health }: Spot, operands: readonly ExaminedOperand[]): Spot | undefined {
  const { spread, formula = 'none' } = survey.arithmetic(node);
  const isLinear = ['add', 'subtract', 'multiply', 'accumulate'].includes(formula);
  if (spread !== 'copies' && !(isLinear && health?.kinds === NAN)) return undefined;
  const unread = operands.filter((operand) => operand.health.unread).flatMap(({ sources }) => sources);
  return unread.every((source) => source.node.kind === 'input') ? unread[0] : undefined;
}

async function causesOfResult(survey: Survey, spot: Spot, wanted: Interest): Promise<Causes> {
  const operands = await examineOperands(survey, spot);
  const { matters, fresh, mayDrop } = await blame(survey, spot, operands, wanted);
  const guilty = operands
    .map((operand, position) => ({ ...operand, ...matters[position]! }))
    .filter(({ health, kinds }) => health.kinds & kinds);
  const inherited = guilty.filter(({ isConstant }) => !isConstant);
  const causes = inherited.flatMap(({ sources, kinds, focus }) =>
    sources
      .filter(({ health }) => health!.kinds & kinds)
      .map((source) => ({ spot: source, kinds, focus, mayBeDropped: mayDrop })),
  );
  if (causes.length > 0) return { causes, fresh: fresh || inherited.length < guilty.length };
  if (guilty.length > inherited.length) return { causes, fresh: true };
  const doubtful = [...inherited, ...operands.filter(({ health }) => health.unread)];
  const hidden = await lookThrough(
    survey,
    doubtful.flatMap(({ sources }) => sources.filter(({ health }) => health?.unread)),
  );
  const input = hidden.fresh ? guiltyInput(survey, spot, operands) : undefined;
  if (input) return { causes, fresh: true, input };
  const isCopy = survey.arithmetic(spot.node).spread === 'copies' && !lacksEdges(spot.run);
  const unexplained =
    inherited.length > 0 || isCopy
      ? 'An operand was already bad, and the dump does not show what wrote it.'
      : undefined;
  return { ...hidden, onlyPassesOn: isCopy, gap: hidden.gap ?? blindSpot(survey, spot) ?? unexplained };
}

/** With `near`, a weight is not followed back to the step in which it broke. */
export function causesOf(survey: Survey, value: Cause, near: boolean): Promise<Causes> {
  const { spot } = value;
  if (survey.arithmetic(spot.node).formula === 'data') return Promise.resolve({ causes: [], fresh: true });
  if (isOperator(spot.node)) return causesOfResult(survey, spot, value);
  return spot.node.kind === 'carried' ? causesOfCarried(survey, spot, value) : causesAcrossCalls(survey, spot, near);
}
