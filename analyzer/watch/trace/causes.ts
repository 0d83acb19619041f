/** One hop back from a bad value. */
import { isOperator } from '../../run/graph';
import { blame } from './blame';
import type { Interest } from './focus';
import { ANY, looksSame } from './health';
import { causesAcrossCalls } from './history';
import { examineOperands, handedOver, operandsOf } from './operands';
import { canBeBad, lacksEdges, type Spot } from './spots';
import type { Survey } from './survey';

/** A bad value, and what matters in it. */
export interface Cause extends Interest {
  readonly spot: Spot;
  /** What the dump lacks between the cause and its effect. */
  readonly gap?: string;
}

export interface Causes {
  readonly causes: readonly Cause[];
  /** Whether the value went bad here, as far as the dump shows. It may have inherited bad elements too. */
  readonly fresh: boolean;
  /** Why a fresh value may yet have gone bad earlier. */
  readonly gap?: string;
  /** For a fresh weight or input, how it came in. */
  readonly entry?: string;
}

const NAMED_GAPS = 3;

function unreadText(unread: readonly Spot[]): string {
  const names = [...new Set(unread.map(({ node }) => node.name))];
  const more = names.length > NAMED_GAPS ? ` and ${names.length - NAMED_GAPS} more` : '';
  const reason = unread[0]?.health?.unread?.reason;
  return `The path runs through ${names.slice(0, NAMED_GAPS).join(', ')}${more}, which the dump lacks (${reason}). The origin may lie in that gap.`;
}

const GUESSED =
  'Control flow handed over a value without recording which, so the path takes the latest bad one that fits.';

/** What a value that the dump lacks was made of. */
async function upstream(survey: Survey, spot: Spot): Promise<{ sources: Spot[]; isGuess?: boolean }> {
  if (spot.node.kind !== 'carried') {
    return { sources: operandsOf(survey, spot).flatMap(({ sources }) => sources.filter(canBeBad)) };
  }
  const candidates = handedOver(spot);
  const bad = await survey.badAmong(candidates);
  const latest = bad.filter(({ run }) => run === bad[0]?.run);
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
    // A carried value is one of those that may have been handed over, so it hides no computation.
    if (spot.node.kind !== 'carried') unread.push(spot);
    const { sources, isGuess } = await upstream(survey, spot);
    for (const source of sources) seen.add(source);
    if (isGuess) guess = GUESSED;
  }

  const gap = unread.length > 0 ? unreadText(unread) : guess;
  return { causes: bad.map((spot) => ({ spot, kinds: ANY, gap })), fresh: bad.length === 0, gap };
}

async function causesOfCarried(survey: Survey, spot: Spot, { kinds, focus }: Interest): Promise<Causes> {
  const candidates = handedOver(spot);
  const same = (await survey.badAmong(candidates)).find((other) => looksSame(other.read(), spot.read()));
  if (same) return { causes: [{ spot: same, kinds, focus }], fresh: false };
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

async function causesOfResult(survey: Survey, spot: Spot, wanted: Interest): Promise<Causes> {
  const operands = await examineOperands(survey, spot);
  const { matters, fresh } = await blame(survey, spot, operands, wanted);
  const guilty = operands
    .map((operand, position) => ({ ...operand, ...matters[position]! }))
    .filter(({ health, kinds }) => health.kinds & kinds);
  const inherited = guilty.filter(({ isConstant }) => !isConstant);
  const causes = inherited.flatMap(({ sources, kinds, focus }) =>
    sources.filter(({ health }) => health!.kinds & kinds).map((source) => ({ spot: source, kinds, focus })),
  );
  if (causes.length > 0) return { causes, fresh: fresh || inherited.length < guilty.length };
  if (guilty.length > inherited.length) return { causes, fresh: true };
  const doubtful = [...inherited, ...operands.filter(({ health }) => health.unread)];
  const hidden = await lookThrough(
    survey,
    doubtful.flatMap(({ sources }) => sources.filter(({ health }) => health?.unread)),
  );
  const unexplained = inherited[0] && 'An operand was already bad, and the dump does not show what wrote it.';
  return { ...hidden, gap: hidden.gap ?? unexplained ?? blindSpot(survey, spot) };
}

/** With `near`, a weight is not followed back to the step in which it broke. */
export function causesOf(survey: Survey, value: Cause, near: boolean): Promise<Causes> {
  const { spot } = value;
  if (isOperator(spot.node)) return causesOfResult(survey, spot, value);
  return spot.node.kind === 'carried' ? causesOfCarried(survey, spot, value) : causesAcrossCalls(survey, spot, near);
}
