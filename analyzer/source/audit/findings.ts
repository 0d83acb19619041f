/** How far the graph bears out what the interpreter made of a call. The checks of values and of lines start from this. */
import type { Attempt } from '../align/attempt';
import type { Activation, Line } from '../align/transcript';
import type { Traced } from '../interpret/model';
import type { Context } from '../match/context';
import type { Op } from '../match/flow';
import { likeliest } from '../match/traced';

export const CONTRADICTED = 'the operators around this line are not those that Graphstep expected from the source';

/** The lines directly under one run of a header, or directly in one call of a function. */
export type Block = Line | Activation;

export const blockOf = (line: Line): Block => line.header ?? line.activation;

/** The line's block, and those around it. */
export function* blocksAround(start: Line): Generator<Block> {
  for (let line: Line | undefined = start; line; line = line.header ?? line.activation.caller) yield blockOf(line);
}

/** The first and the last line of a stretch in which something happened that the interpreter missed. */
export type Gap = readonly [Line | undefined, Line | undefined];

export interface Findings extends Context {
  readonly attempt: Attempt;
  /** The operators that any of the call's attempts has a use for. In a dump with gaps, none counts as left over. */
  readonly accounted: ReadonlySet<Op>;
  /** The lines with an operation whose nodes carry its own position or weights, and the blocks around them. */
  readonly provenLines: ReadonlySet<Line>;
  readonly provenBlocks: ReadonlySet<Block>;
  /** The operations that are needed and must have left nodes, but have none. */
  readonly failed: ReadonlySet<Traced>;
}

const isOnSite = ({ options }: Traced): boolean => options.length > 0 && options.every(({ onSite }) => onSite);

export function findingsOf(context: Context, attempts: readonly Attempt[]): Findings[] {
  const used = attempts.flatMap(({ bindings }) =>
    [...bindings].flatMap(([value, { ops }]) => [...ops, ...likeliest(value).flatMap((option) => option.ops)]),
  );
  const accounted = new Set(context.strategy.hasGaps ? context.flow.ops : used);
  return attempts.map((attempt) => {
    const [provenLines, failed, seen] = [new Set<Line>(), new Set<Traced>(), new Set<Op>()];
    for (const [value, { ops, held }] of attempt.bindings) {
      const [line, end] = [attempt.madeAt.get(value), ops.at(-1)];
      if (line && end && !seen.has(end) && isOnSite(value)) provenLines.add(line);
      if (end) seen.add(end);
      const isNeeded = attempt.live.has(value) && line?.doubt !== 'returned';
      if (value.hasFailed && !held && isNeeded) failed.add(value);
    }
    const provenBlocks = new Set([...provenLines].flatMap((line) => [...blocksAround(line)]));
    return { ...context, attempt, accounted, provenLines, provenBlocks, failed };
  });
}
