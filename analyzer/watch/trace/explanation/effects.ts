/** Says what became of a bad value on its way from the origin to the symptom. */
import { isOperator } from '../../../run/graph';
import type { Hop } from '../search/walk';
import type { Link } from '../types';
import { NAN } from '../values/health';
import { operandsOf } from '../values/operands';
import { type Spot, spotAt, valuesOf } from '../values/spots';
import type { Survey } from '../values/survey';
import { REMEDIES } from './diagnosis';
import { explain } from './explain';
import { linkOf, mention } from './links';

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

/** A path without the framework's keeping of metrics at its end, and the metric that it goes on to. */
export function beforeMetrics(survey: Survey, path: readonly Hop[]): { path: readonly Hop[]; metric?: string } {
  const { dialect } = survey.program.run;
  const isMetric = ({ spot }: Hop): boolean => spot.node.stacks[0]?.some((frame) => dialect.isMetric?.(frame)) ?? false;
  const start = path.findIndex(isMetric);
  const state = path.slice(start).find(({ spot }) => spot.target)?.spot.target?.node.name;
  if (start < 1 || state === undefined) return { path };
  return { path: path.slice(0, start), metric: state.split('/').at(-2) ?? state };
}

function symptomText(survey: Survey, { outcome }: Hop, link: Link): string[] {
  const where = `step ${link.step}${link.file ? `, from ${mention({ ...link, label: link.op })}` : ''}`;
  if (!outcome || outcome.doubt) return [];
  switch (outcome.kind) {
    case 'weight':
      return [`It reaches the parameter ${outcome.spot.target?.node.name} in step ${link.step}.`];
    case 'swallowed': {
      const { run, node } = outcome.by!;
      const by = mention(linkOf(survey.program, spotAt(run, { node, slot: 0 })));
      return [`${by} makes ordinary numbers of it in step ${link.step}, so the result is wrong without looking so.`];
    }
    case 'stalled':
      return [
        `The update is skipped for it in step ${link.step} and in every later step, so the weights learn nothing.`,
      ];
    case 'held':
      return [];
    default:
      return [`It reaches ${outcome.kind === 'gradient' ? 'a returned gradient' : 'an output'} in ${where}.`];
  }
}

/** The operator that made a value's NaN out of an infinity. Undefined if the NaN has an origin of its own. */
async function turningPoint(survey: Survey, start: Spot): Promise<Spot | undefined> {
  for (let spot = start; isOperator(spot.node);) {
    const bad = await survey.badAmong(operandsOf(survey, spot).flatMap(({ sources }) => sources));
    const withNaN = bad.find(({ health }) => health!.kinds & NAN);
    if (!withNaN) return bad.length > 0 ? spot : undefined;
    spot = withNaN;
  }
  return undefined;
}

/** What became of the origin's value, and a remedy if that says more than the origin's own. */
export async function effectsOf(survey: Survey, path: readonly Hop[], chain: readonly Link[], metric?: string) {
  const effects: string[] = [];
  let remedy: string | undefined;
  const turn = path.findIndex(({ spot, kinds }) => spot.health!.kinds & kinds & NAN);
  const met = turn > 0 && !path[turn - 1]?.gap ? path[turn] : undefined;
  const own =
    met && isOperator(met.spot.node) ? await explain(survey, met.spot, { kinds: NAN, focus: met.focus }) : undefined;
  const turning = own?.isInherited ? await turningPoint(survey, met!.spot) : own && met?.spot;
  if (turning) {
    const link = turning === met?.spot ? chain[turn]! : linkOf(survey.program, turning);
    const { what, remedy: advice } = turning === met?.spot ? own! : await explain(survey, turning, { kinds: NAN });
    effects.push(`It turns into NaN in ${link.pass === 'backward' ? 'the backward ' : ''}${mention(link)}: ${what}.`);
    if (advice === REMEDIES.fullMask) remedy = advice;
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
  const last = chain.at(-1)!;
  const reached = metric === 'loss' ? 'the loss' : `the metric ${metric}`;
  const symptom = metric ? [`It reaches ${reached} in step ${last.step}.`] : symptomText(survey, path.at(-1)!, last);
  return { effects: [...effects, ...symptom], remedy };
}
