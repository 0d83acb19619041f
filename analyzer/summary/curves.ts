/** Lines as a chart needs them. */
import { toFigure } from '../../protocol/adapter/tensor';
import type { Curve, CurveQuery } from '../../protocol/pages/runs';
import { type Line, smooth } from './lines';
import { thin } from './thin';
import type { TrainingRun } from './training-run';

type Facts = Pick<Curve, 'count' | 'firstStep' | 'nonFinite' | 'hasNonPositive'>;

/** What holds for a whole line is kept, so that zooming costs only the points in view. */
const known = new WeakMap<Line, { facts: Facts; weight: number; smoothed: Float64Array }>();

export function factsOf({ steps, values }: Line): Facts {
  let [count, first, hasNonPositive] = [0, -1, false];
  for (let i = 0; i < values.length; i++) {
    if (Number.isFinite(values[i])) hasNonPositive ||= values[i]! <= 0;
    else if (count++ === 0) first = i;
  }
  const nonFinite = count > 0 ? { count, firstStep: steps[first]! } : undefined;
  return { count: steps.length, firstStep: steps[0]!, nonFinite, hasNonPositive };
}

function analyse(line: Line, weight: number) {
  const last = known.get(line);
  if (last?.weight === weight) return last;
  const smoothed = weight > 0 ? smooth(line.values, weight) : line.values;
  const analysis = { facts: last?.facts ?? factsOf(line), weight, smoothed };
  known.set(line, analysis);
  return analysis;
}

export function curvesOf(runs: readonly TrainingRun[], query: Omit<CurveQuery, 'folders'>): Curve[] {
  const lines = runs.flatMap((run) => run.scalars(query.tag).map((line, attempt) => ({ run, line, attempt })));
  const span = query.span ?? [
    Math.min(...lines.map(({ line }) => line.steps[0]!)),
    Math.max(...lines.map(({ line }) => line.steps.at(-1)!)),
  ];
  return lines.map(({ run, line, attempt }) => {
    const { facts, smoothed } = analyse(line, query.smoothing);
    const kept = thin(line, span, query.columns);
    return {
      folder: run.folder,
      attempt,
      steps: kept.map((i) => line.steps[i]!),
      values: kept.map((i) => toFigure(line.values[i]!)),
      smoothed: kept.map((i) => toFigure(smoothed[i]!)),
      ...facts,
    };
  });
}
