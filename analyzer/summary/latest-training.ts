/**
 * What event files say of the latest training in their folder. They do not say where one training ends, so the evidence
 * is a curve that starts over, and hyperparameters that are logged anew.
 */
import { isDeepStrictEqual } from 'node:util';
import { groupBy } from '../common/collections';
import type { Points } from '../formats/summary/points';
import type { Lineage } from '../formats/summary/model';
import type { EventIndex, Session } from '../formats/tensorboard/events';

/** The last time that a curve ended and then began again from its start. */
function lastRestart(curves: readonly (readonly Points[])[]): { end: number; start: number } | undefined {
  const restarts = curves.flatMap((parts) => {
    const at = parts.findLastIndex(
      ({ steps, wallTimes }, i) =>
        i > 0 && steps[0]! <= parts[i - 1]!.steps[0]! && wallTimes[0]! > parts[i - 1]!.wallTimes.at(-1)!,
    );
    return at < 0 ? [] : { end: parts[at - 1]!.wallTimes.at(-1)!, start: parts[at]!.wallTimes[0]! };
  });
  if (restarts.length === 0) return undefined;
  const end = Math.max(...restarts.map((restart) => restart.end));
  return { end, start: Math.min(...restarts.map(({ start }) => start).filter((start) => start > end)) };
}

/** `sessions` may come from the folder above. The metrics are the last value of each scalar. */
export function latestTraining(
  files: readonly EventIndex[],
  sessions: readonly Session[],
): Omit<Lineage, 'userDefined'> {
  const byTag = groupBy(
    files.flatMap(({ scalars }) => [...scalars].map(([tag, list]) => [tag, list.points()] as const)),
    ([tag]) => tag,
  );
  const curves = new Map([...byTag].map(([tag, parts]) => [tag, parts.map(([, points]) => points)]));
  const firstPoint = Math.min(...[...curves.values()].map(([first]) => first!.wallTimes[0]!));
  const ordered = sessions.toSorted((a, b) => a.wallTime - b.wallTime);
  const restart = lastRestart([...curves.values()]);
  // Some scripts log their hyperparameters when they have finished. What lies in a gap goes to the nearer training.
  const leads = (ordered[0]?.wallTime ?? Infinity) <= firstPoint;
  const middle = restart ? (restart.end + restart.start) / 2 : -Infinity;
  const session = ordered.findLast(({ wallTime }) => wallTime > (leads && restart ? restart.end : middle));
  const isAnew = leads && session && ordered.some(({ values }) => !isDeepStrictEqual(values, session.values));
  const since = isAnew ? session.wallTime : middle;
  const metrics = [...curves].flatMap(([tag, parts]) => {
    const { values, wallTimes } = parts.at(-1)!;
    return wallTimes.at(-1)! >= since ? [[tag, values.at(-1)!] as const] : [];
  });
  return {
    ...(session && { hyperparameters: session.values }),
    ...(metrics.length > 0 && { evaluationLineage: { metrics: Object.fromEntries(metrics) } }),
  };
}
