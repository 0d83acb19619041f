/** Turns what a walk reached into origins, a chain and the sentences that go with them. */
import { ensure } from '../../../common/collections';
import { type Graph, type GraphNode, isOperator } from '../../../run/graph';
import type { Launch } from '../../../run/run';
import { REMEDIES } from './diagnosis';
import { explain } from './explain';
import { growthOf } from './growth';
import { NAN } from '../values/health';
import { inReplayOrder, linkOf, mention, placementOf, shownAt } from './links';
import { type Spot, spotAt, valuesOf } from '../values/spots';
import type { Survey } from '../values/survey';
import type { Link, Origin, Trace } from '../types';
import { type Hop, pathFrom, type Root, type Walk } from '../search/walk';

/** Explaining an origin reads its tensors, and a broken step can have hundreds. */
const MOST_OTHERS = 20;

export type Findings = Omit<Trace, 'harmless' | 'complete'>;

export const NOTHING_FOUND: Findings = { chain: [], effects: [], others: [], growth: [], gaps: [] };

function subjectOf(survey: Survey, link: Link): string {
  if (link.pass !== 'backward') return link.label;
  const forward = placementOf(survey.program, link).forward?.type ?? link.node.gradientOf;
  return forward ? `${link.label}, in the gradient of ${forward},` : `${link.label}, in the backward pass,`;
}

export async function originOf(survey: Survey, { hop, found }: Root, readers?: readonly Launch[]) {
  const { spot } = hop;
  const link = linkOf(survey.program, spot, readers);
  const { element, what, remedy, overflow } = await explain(survey, spot, hop);
  const extent = link.summary.includes(' in ') ? ` (${link.summary})` : '';
  if (found.input) {
    const { label } = linkOf(survey.program, found.input);
    const reason = `${link.label} passed on ${element}${extent}. The dump lacks its operand, the ${label}, so the value presumably came in with the input data.`;
    return { origin: { ...link, pass: 'input' as const, reason, remedy: REMEDIES.data } };
  }
  if (isOperator(spot.node)) {
    const origin: Origin = { ...link, reason: `${subjectOf(survey, link)} made ${element}${extent}: ${what}.`, remedy };
    return { origin, overflow };
  }
  const when = spot.node.kind === 'carried' ? 'where the dump first shows it' : `when step ${link.step} began`;
  const reason = `The ${link.label} already held ${element}${extent} ${when}. ${found.entry}.`;
  const advice = found.gap ? undefined : spot.node.kind === 'weight' ? REMEDIES.weights : REMEDIES.data;
  return { origin: { ...link, reason, remedy: advice } };
}

/** The nearest operator that takes a bad value of this origin, and makes only good ones. */
export async function maskOf(survey: Survey, origin: Spot): Promise<Spot | undefined> {
  const bad = new Set([origin.node]);
  for (const { consumers } of bad) {
    for (const node of consumers) {
      const launch = { run: origin.run, node };
      const values = valuesOf(launch);
      if ((await survey.badAmong(values)).length > 0) bad.add(node);
      else if (values.length > 0 && values.every(({ health }) => !health?.unread))
        return spotAt(origin.run, { node, slot: 0 });
    }
  }
  return undefined;
}

function symptomText({ outcome }: Hop, link: Link): string[] {
  const where = `step ${link.step}${link.file ? `, from ${mention({ ...link, label: link.op })}` : ''}`;
  if (outcome?.kind === 'weight')
    return [`It reaches the parameter ${outcome.spot.target?.node.name} in step ${link.step}.`];
  if (!outcome || outcome.doubt) return [];
  return [`It reaches ${outcome.kind === 'gradient' ? 'a returned gradient' : 'an output'} in ${where}.`];
}

/** What became of the origin's value, and a remedy if that says more than the origin's own. */
async function effectsOf(survey: Survey, path: readonly Hop[], chain: readonly Link[]) {
  const effects: string[] = [];
  let remedy: string | undefined;
  const turn = path.findIndex(({ spot, kinds }) => spot.health!.kinds & kinds & NAN);
  const turning = path[turn]?.spot;
  if (turn > 0 && turning && isOperator(turning.node) && !path[turn - 1]?.gap) {
    const link = chain[turn]!;
    const explanation = await explain(survey, turning, { kinds: NAN, focus: path[turn]?.focus });
    effects.push(
      `It turns into NaN in ${link.pass === 'backward' ? 'the backward ' : ''}${mention(link)}: ${explanation.what}.`,
    );
    if (explanation.remedy === REMEDIES.fullMask) remedy = explanation.remedy;
  }
  const mask =
    chain[0]?.pass === 'forward' && chain[turn]?.pass === 'backward' && (await maskOf(survey, path[0]!.spot));
  if (mask && survey.arithmetic(mask.node).formula === 'select') {
    effects.unshift(`${mention(linkOf(survey.program, mask))} hides it in the forward pass only.`);
    remedy = REMEDIES.unusedBranch;
  }
  const weight = path.slice(0, -1).find(({ spot }) => spot.target?.node.kind === 'weight')?.spot;
  if (weight)
    effects.push(`It breaks the parameter ${weight.target?.node.name} in step ${weight.run.call.step.number}.`);
  return { effects: [...effects, ...symptomText(path.at(-1)!, chain.at(-1)!)], remedy };
}

/** One root for each node, in replay order. */
export function orderedRoots(survey: Survey, walk: Walk, lastStep = Infinity): Root[] {
  const { program } = survey;
  const seen = new Map<Graph, Set<GraphNode>>();
  const roots = walk.roots.filter(({ hop }) => hop.spot.run.call.step.number <= lastStep);
  const placed = ({ hop: { spot } }: Root): Launch => shownAt(program, spot, walk.readers.get(spot));
  return inReplayOrder(program, roots, placed).filter(({ hop: { spot } }) => {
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
  const path = pathFrom(first.hop);
  const chain = path.map(({ spot, next }, i) => (i === 0 ? origin : linkOf(survey.program, spot, next && [next.spot])));
  const { effects, remedy = origin.remedy } = await effectsOf(survey, path, chain);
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
  return { origin: { ...origin, remedy }, chain, effects, others, growth, gaps: [...new Set(gaps)] };
}
