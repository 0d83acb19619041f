/** Puts a compiled call in replay order: its forward lines as the source has them, then the rest as recorded. */
import { ensure } from '../common/collections';
import type { CompiledCall, Launch } from '../run/run';
import type { RunNode } from '../run/trace';
import type { Moment, Visit } from './program';

/** The lines of a call, and where its operators stand among them. */
export interface Lines<Line> {
  readonly lines: readonly Line[];
  /** An operator whose line is not `certain` is not run as part of it. */
  lineOf(operator: RunNode): { readonly line?: Line; readonly certain: boolean } | undefined;
  visitOf(line: Line): Visit;
}

export function inReplayOrder<Line>(call: CompiledCall, source: Lines<Line>): Moment[] {
  const stops = new Set(source.lines);
  const byLine = new Map<Line, Launch[]>();
  const unplaced: Moment[] = [];
  const later: Moment[] = [];
  const add = (moments: Moment[], launch: Launch, line: Line | undefined): void => {
    const [last, visit] = [moments.at(-1), line && source.visitOf(line)];
    const { pass } = launch.node;
    // With no source at all, each operator is a stop of its own.
    if (last?.pass === pass && last.visit === visit && last.run === launch.run && stops.size > 0) {
      (last.launches as Launch[]).push(launch);
    } else moments.push({ pass, visit, launches: [launch], run: launch.run });
  };
  for (const [runIndex, run] of call.runs.entries()) {
    for (const node of run.launched()) {
      const place = source.lineOf({ runIndex, node });
      const line = place?.line && stops.has(place.line) ? place.line : undefined;
      const launch = { run, node };
      if (line && place?.certain && node.pass !== 'backward') ensure(byLine, line, (): Launch[] => []).push(launch);
      else if (node.pass === 'forward') add(unplaced, launch, undefined);
      else add(later, launch, line);
    }
  }
  let [run] = call.runs;
  const forward = source.lines.flatMap((line): Moment[] => {
    const launches = byLine.get(line) ?? [];
    run = launches[0]?.run ?? run;
    return run ? [{ pass: 'forward', visit: source.visitOf(line), launches, run }] : [];
  });
  return [...forward, ...unplaced, ...later];
}
