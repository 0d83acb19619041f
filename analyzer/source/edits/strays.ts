/**
 * Inference cannot read a line that has changed, and takes its operators for part of the line that uses their result.
 * Their stacks tell them apart.
 */
import type { GraphNode } from '../../run/graph';
import type { Sources } from '../files/sources';
import type { Location, Moment } from '../program';

/** The innermost recorded line of an operator that ran under a line which has changed, or cannot be checked. */
export function strayLocation(sources: Sources, { stacks: [stack = []] }: GraphNode): Location | undefined {
  if (!stack.some((frame) => sources.of(frame)?.isDoubted(frame.line))) return undefined;
  const frame = stack.find((each) => sources.of(each))!;
  const file = sources.of(frame)!;
  return { file: file.path, ...file.lineSpan(frame.line) };
}

/** Gives such operators moments with no line. Those of the forward pass follow its last line. */
export function withoutStrays(sources: Sources, moments: readonly Moment[]): readonly Moment[] {
  if (!sources.anyDiffers()) return moments;
  const waiting: Moment[] = [];
  return moments.flatMap((moment, i) => {
    const { pass, visit, launches, run } = moment;
    const strays = visit ? launches.filter(({ node }) => strayLocation(sources, node)) : [];
    const rest = launches.filter((launch) => !strays.includes(launch));
    if (strays[0]) waiting.push({ pass, launches: strays, run: strays[0].run });
    const own = pass === 'forward' || rest.length > 0 ? [{ ...moment, launches: rest }] : [];
    const next = moments[i + 1];
    const goesOn = pass === 'forward' && next?.pass === pass && next.run.call === run.call;
    return goesOn ? own : [...own, ...waiting.splice(0)];
  });
}
