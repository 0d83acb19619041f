/** Puts a compiled call in replay order: its forward lines as the source has them, then the rest as recorded. */
import { ensure } from '../run/cache';
import type { CompiledCall, Launch } from '../run/run';
import type { Alignment } from './align/alignment';
import type { Line } from './align/recorder';
import type { Moment } from './program';
import { Visits } from './visits';

export function momentsOf(call: CompiledCall, alignment: Alignment): Moment[] {
  const visits = new Visits(alignment, call);
  const byLine = new Map<Line, Launch[]>();
  const unplaced: Moment[] = [];
  const later: Moment[] = [];
  const add = (moments: Moment[], launch: Launch, line: Line | undefined): void => {
    const [last, visit] = [moments.at(-1), line && visits.of(line)];
    const { pass } = launch.node;
    // With no source at all, each operator is a stop of its own.
    if (last?.pass === pass && last.visit === visit && last.run === launch.run && alignment.lines.length > 0) {
      (last.launches as Launch[]).push(launch);
    } else moments.push({ pass, visit, launches: [launch], run: launch.run });
  };
  for (const [runIndex, run] of call.runs.entries()) {
    for (const node of run.launched()) {
      const op = alignment.flow.runs[runIndex]?.[node.index];
      const place = op && alignment.place(op);
      const line = place?.line && alignment.stopsAt(place.line) ? place.line : undefined;
      const launch = { run, node };
      if (line && place?.certain && node.pass !== 'backward') ensure(byLine, line, (): Launch[] => []).push(launch);
      else if (node.pass === 'forward') add(unplaced, launch, undefined);
      else add(later, launch, line);
    }
  }
  let [run] = call.runs;
  const forward = alignment.lines.flatMap((line): Moment[] => {
    const launches = byLine.get(line) ?? [];
    run = launches[0]?.run ?? run;
    return run ? [{ pass: 'forward', visit: visits.of(line), launches, run }] : [];
  });
  return [...forward, ...unplaced, ...later];
}
