/** Measures the values of operators and groups in one run, for the panel to colour them by. */
import { setImmediate } from 'node:timers/promises';
import { UserError } from '../../analyzer/common/errors';
import type { Subject } from '../../analyzer/outline';
import { nodesOf } from '../../analyzer/outline/group';
import { ensure } from '../../analyzer/common/collections';
import type { Dialect } from '../../analyzer/run/dialect';
import { isOperator, type GraphNode, type Port } from '../../analyzer/run/graph';
import type { GraphRun } from '../../analyzer/run/run';
import { portValue } from '../../analyzer/source';
import { knownFacts, statistics, type Reading, type Statistics } from '../../analyzer/tensor';
import { besideBaseline, errorOf } from '../../analyzer/watch/compare';
import type { Measure, Shade } from '../../protocol/pages/graph';

/** Other requests get their turn after this many operators. */
const BATCH = 32;

const NOTHING: Shade = { nan: 0, inf: 0, unread: 0, read: 0 };
const UNREAD: Shade = { ...NOTHING, unread: 1 };

const VALUES: Record<Exclude<Measure, 'nonFinite' | 'error'>, (known: Statistics) => number | undefined> = {
  magnitude: ({ min, max }) => (min === undefined || max === undefined ? undefined : Math.max(-min, max)),
  zeros: ({ zeroCount, count }) => (zeroCount === undefined ? undefined : zeroCount / Math.max(1, count)),
  gradient: ({ l2Norm }) => l2Norm,
};

async function shadeOf(reading: Reading, measure: Exclude<Measure, 'error'>): Promise<Shade> {
  if (reading.kind === 'missing') return UNREAD;
  const known = await statistics(reading).catch((error: unknown) => {
    if (!(error instanceof UserError)) throw error;
  });
  if (!known) return UNREAD;
  const { nanCount, positiveInfCount, negativeInfCount, min, max, mean } = known;
  // Recorded statistics may lack the counts, and then their bounds and mean still show what is not finite.
  const recorded = reading.kind === 'summary' ? [min, max, mean] : [];
  const nan = Number((nanCount ?? Number(recorded.some(Number.isNaN))) > 0);
  const inf = Number(!!positiveInfCount || !!negativeInfCount || recorded.some((x) => Math.abs(x ?? 0) === Infinity));
  if (known.hasNonFinite && nan + inf === 0) return { ...NOTHING, nan: 1, read: 1, isVague: true };
  const value =
    measure === 'nonFinite' ? undefined : VALUES[measure]({ ...known, count: knownFacts(reading).count ?? NaN });
  const isCounted = [nanCount, positiveInfCount, negativeInfCount].every((count) => count !== undefined);
  const isKnown =
    nan + inf > 0 || (measure === 'nonFinite' ? isCounted || Number.isFinite(mean) : Number.isFinite(value));
  return isKnown ? { ...NOTHING, nan, inf, read: 1, value: Number.isFinite(value) ? value : undefined } : UNREAD;
}

function sum(shades: readonly Shade[]): Shade {
  return shades.reduce((total, shade) => {
    const { value, ofWeight } = (shade.value ?? -1) > (total.value ?? -1) ? shade : total;
    const [nan, inf] = [total.nan + shade.nan, total.inf + shade.inf];
    return {
      value,
      ofWeight,
      isVague: total.isVague ?? shade.isVague,
      nan,
      inf,
      unread: total.unread + shade.unread,
      read: total.read + shade.read,
    };
  }, NOTHING);
}

/** Several tensors of one operator count as that one operator. */
function asOne(shades: readonly Shade[]): Shade {
  const { nan, inf, unread, read, ...largest } = sum(shades);
  const once = (count: number) => Math.min(1, count);
  return { ...largest, nan: once(nan), inf: once(inf), unread: once(unread), read: once(read) };
}

async function measureNode(run: GraphRun, dialect: Dialect, node: GraphNode, measure: Measure): Promise<Shade> {
  const main = { node, slot: dialect.valueSlot(node) };
  if (measure === 'gradient') return measureGradient(run, main);
  if (measure === 'error') return measureError(run, main);
  const readings = node.outputs.flatMap((_, slot) => {
    const reading = run.output({ node, slot });
    // Kernels leave some of their results unwritten, and only a damaged file makes such a gap count.
    const counts = slot === main.slot || (measure === 'nonFinite' && (reading.kind !== 'missing' || reading.damaged));
    return counts ? [reading] : [];
  });
  return asOne(await Promise.all(readings.map((reading) => shadeOf(reading, measure))));
}

/** The error is infinite where only one of the two has a NaN or an infinity. */
async function measureError(run: GraphRun, output: Port): Promise<Shade> {
  const difference = (await besideBaseline(portValue(run, output)))?.difference;
  if (!difference) return UNREAD;
  const value = errorOf({ state: 'differs', difference });
  return { ...NOTHING, read: 1, ...(Number.isFinite(value) ? { value } : { inf: 1 }) };
}

async function measureGradient(run: GraphRun, output: Port): Promise<Shade> {
  const gradientsOf = (ports: readonly Port[]) =>
    ports.flatMap((port) => {
      const value = portValue(run, port);
      const gradient = value.kind === 'tensor' ? value.gradient?.() : undefined;
      return gradient?.kind === 'tensor' ? [shadeOf(gradient.read(), 'gradient')] : [];
    });
  const own = asOne(await Promise.all(gradientsOf([output])));
  if (own.read) return own;
  const weights = output.node.operands.filter(({ node }) => node.kind === 'weight');
  const theirs = asOne(await Promise.all(gradientsOf(weights)));
  return theirs.read ? { ...theirs, ofWeight: true } : UNREAD;
}

const measured = new WeakMap<GraphRun, Map<string, Promise<Shade>>>();

export async function shades(
  { outline }: Subject,
  run: GraphRun,
  dialect: Dialect,
  measure: Measure,
  ids: readonly string[],
): Promise<Record<string, Shade>> {
  const known = measured.get(run) ?? new Map<string, Promise<Shade>>();
  measured.set(run, known);
  const applies = (node: GraphNode) =>
    isOperator(node) && (measure !== 'gradient' || outline.wiring.sectionOf(node) === 'forward');
  const shadeOfNode = (node: GraphNode): Promise<Shade> =>
    ensure(known, `${measure} ${node.index}`, () => measureNode(run, dialect, node, measure));

  const result: Record<string, Shade> = {};
  for (const id of ids) {
    const member = outline.member(id);
    const nodes = member ? nodesOf(member).filter(applies) : [];
    const parts: Shade[] = [];
    for (let first = 0; first < nodes.length; first += BATCH) {
      parts.push(...(await Promise.all(nodes.slice(first, first + BATCH).map(shadeOfNode))));
      await setImmediate();
    }
    if (parts.length > 0) result[id] = sum(parts);
  }
  return result;
}
