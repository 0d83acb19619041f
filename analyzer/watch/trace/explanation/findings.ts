/** Turns what a walk reached into origins, a chain and the sentences that go with them. */
import { ensure } from '../../../common/collections';
import { type Graph, type GraphNode, isOperator } from '../../../run/graph';
import type { Launch } from '../../../run/run';
import type { Program } from '../../../source/program';
import { REMEDIES } from './diagnosis';
import { beforeMetrics, effectsOf } from './effects';
import { explain } from './explain';
import { growthOf } from './growth';
import { inReplayOrder, linkOf, mention, placementOf, shownAt } from './links';
import type { Survey } from '../values/survey';
import type { Link, Origin, Trace } from '../types';
import { type Hop, pathFrom, type Root, type Walk } from '../search/walk';

/** Eager code that follows a compiled call does not begin its step. */
const isLateEager = ({ run: { graph, call } }: Launch): boolean => Boolean(graph.eager) && call.step.calls[0] !== call;

/** Explaining an origin reads its tensors, and a broken step can have hundreds. */
const MOST_OTHERS = 20;

export interface Findings extends Omit<Trace, 'harmless' | 'complete'> {
  /** Whether the origin's value was swallowed before the user could see it. */
  readonly isHidden?: boolean;
}

export const NOTHING_FOUND: Findings = { chain: [], effects: [], others: [], growth: [], gaps: [] };

function subjectOf(survey: Survey, link: Link): string {
  if (link.pass !== 'backward') return link.label;
  const forward = placementOf(survey.program, link).forward?.type ?? link.node.gradientOf;
  return forward ? `${link.label}, in the gradient of ${forward},` : `${link.label}, in the backward pass,`;
}

export async function originOf(
  survey: Survey,
  { hop, found }: Root,
  readers?: readonly Launch[],
): Promise<{ origin: Origin; overflow?: boolean }> {
  const { spot } = hop;
  const link = linkOf(survey.program, spot, readers);
  const { element, row, what, remedy, overflow } = await explain(survey, spot, hop);
  const extent = link.summary.includes(' in ') ? ` (${link.summary})` : '';
  if (found.input) {
    const { label } = linkOf(survey.program, found.input);
    const reason = `${link.label} passed on ${element}${extent}. The dump lacks its operand, the ${label}, so the value presumably came in with the input data.`;
    return { origin: { ...link, pass: 'input' as const, reason, remedy: REMEDIES.data } };
  }
  if (spot.node.kind === 'constant') {
    const reason = `The call returns ${element}${extent} as a constant: the script wrote it, or the compiler worked it out from other constants.`;
    return { origin: { ...link, reason, remedy: 'Check the arithmetic on constants that this result comes from.' } };
  }
  if (found.onlyPassesOn) {
    const reason = `${subjectOf(survey, link)} is the first in the dump to hold ${element}${extent}, but it only passes values on.`;
    return { origin: { ...link, reason } };
  }
  if (isOperator(spot.node) && link.pass !== 'input') {
    const origin: Origin = { ...link, reason: `${subjectOf(survey, link)} made ${element}${extent}: ${what}.`, remedy };
    return { origin, overflow };
  }
  const when =
    link.pass === 'input' && !isOperator(spot.node) && !isLateEager(spot)
      ? `when step ${link.step} began`
      : 'where the dump first shows it';
  const sample =
    link.batch && spot.node.kind !== 'weight' && link.pass === 'input' && row !== undefined ? `, in sample ${row}` : '';
  const reason = `The ${link.label} already held ${element}${extent} ${when}${sample}.${found.entry ? ` ${found.entry}.` : ''}`;
  const advice = found.gap ? undefined : spot.node.kind === 'weight' ? REMEDIES.weights : REMEDIES.data;
  return { origin: { ...link, reason, remedy: advice } };
}

const isHidden = ({ hop }: Root): boolean => pathFrom(hop).at(-1)?.outcome?.kind === 'swallowed';

/** Joins the findings in two sets of ranks. The origin is the one that `orderedRoots` would put first. */
export function joined(program: Program, a: Findings, b: Findings): Findings {
  if (!a.origin || !b.origin) return a.origin ? a : b;
  const [earlier] = inReplayOrder(program, [a, b], ({ origin }) => origin!.shownAt);
  const first = a.isHidden === b.isHidden ? earlier! : a.isHidden ? b : a;
  const keyOf = ({ rank, run, node }: Link): string => [rank, run.graph.id, node.index].join();
  const origins = new Map([b.origin, ...b.others, a.origin, ...a.others].map((one) => [keyOf(one), one]));
  origins.delete(keyOf(first.origin!));
  const others = inReplayOrder(program, [...origins.values()], (one) => one.shownAt);
  const more = others.length > MOST_OTHERS ? ['Other ranks have further origins, which are not listed.'] : [];
  return { ...first, others: others.slice(0, MOST_OTHERS), effects: [...new Set([...first.effects, ...more])] };
}

/** One root for each node, in replay order. */
export function orderedRoots(survey: Survey, walk: Walk, lastStep = Infinity): Root[] {
  const { program } = survey;
  const seen = new Map<Graph, Set<GraphNode>>();
  const roots = walk.roots.filter(({ hop }) => hop.spot.run.call.step.number <= lastStep);
  const placed = ({ hop: { spot } }: Root): Launch => shownAt(program, spot, walk.readers.get(spot));
  // What the user saw in an output comes before what was swallowed on the way.
  const ordered = inReplayOrder(program, roots, placed).map((root) => ({ root, isHidden: Number(isHidden(root)) }));
  return ordered
    .sort((a, b) => a.isHidden - b.isHidden)
    .map(({ root }) => root)
    .filter(({ hop: { spot } }) => {
      const nodes = ensure(seen, spot.run.graph, () => new Set<GraphNode>());
      return !nodes.has(spot.node) && nodes.add(spot.node);
    });
}

/** Where origins meet in one tensor, an operator that drops elements may pass on those of only one. */
function rivalryGap(path: readonly Hop[], chain: readonly Link[], rivals: readonly Root[]): string | undefined {
  const shared = new Set(rivals.flatMap(({ hop }) => pathFrom(hop).map(({ spot }) => spot)));
  const at = path.findIndex(({ spot, mayBeDropped }) => mayBeDropped && shared.has(spot));
  const link = at < 0 ? undefined : chain[at + 1];
  return link && `${mention(link)} keeps only some elements, so the harmful ones may be those of another origin.`;
}

export async function findingsOf(survey: Survey, walk: Walk, lastStep?: number): Promise<Findings> {
  const [first, ...rest] = orderedRoots(survey, walk, lastStep);
  if (!first) return NOTHING_FOUND;
  const describe = (root: Root) => originOf(survey, root, walk.readers.get(root.hop.spot));
  const { origin, overflow } = await describe(first);
  const { path, metric } = beforeMetrics(survey, pathFrom(first.hop));
  const chain = path.map(({ spot, next }, i) => (i === 0 ? origin : linkOf(survey.program, spot, next && [next.spot])));
  const { effects, remedy = origin.remedy } = await effectsOf(survey, path, chain, metric);
  const others = [];
  for (const root of rest.slice(0, MOST_OTHERS)) others.push((await describe(root)).origin);
  if (rest.length > others.length) effects.push(`${rest.length - others.length} more origins are not listed.`);
  const gaps = [first.found.gap, ...path.map(({ gap }) => gap), rivalryGap(path, chain, rest)].filter(
    (gap) => gap !== undefined,
  );
  if (origin.file && !origin.certain) {
    gaps.push('Only the recorded stack supports this line, so it may be another use of the same function.');
  }
  const reading = first.hop.spot.read();
  if (reading.kind === 'summary' && reading.remedy) effects.push(`The dump holds no elements: ${reading.remedy}.`);
  const growth = overflow ? await growthOf(survey, first.hop.spot) : [];
  return {
    origin: { ...origin, remedy },
    chain,
    effects,
    others,
    growth,
    gaps: [...new Set(gaps)],
    isHidden: isHidden(first),
  };
}
