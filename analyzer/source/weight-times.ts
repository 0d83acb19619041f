/** A weight changes while compiled code runs, so what a name for it holds depends on the line. */
import type { GraphRun } from '../run/run';
import type { Reading } from '../tensor/types';
import type { Alignment } from './align/alignment';
import type { Line } from './align/transcript';
import type { Wire } from './match/flow';

/** Just before a line runs, or just after. */
export interface Instant {
  readonly line: Line;
  readonly isAfter?: boolean;
}

function isInside(line: Line, outer: Line): boolean {
  for (let caller = line.activation.caller; caller; caller = caller.activation.caller)
    if (caller === outer) return true;
  return false;
}

/** The weight's value at an instant, or nothing if no earlier line has written it. */
export function writtenValue(
  alignment: Alignment,
  run: GraphRun,
  weight: Wire,
  { line, isAfter }: Instant,
): Reading | undefined {
  const writes = weight.readers.flatMap((op) => {
    const position = op.node.overwrites.find((i) => op.operands[i]?.base === weight);
    return position === undefined ? [] : [{ op, position, at: alignment.place(op).line }];
  });
  const isDone = ({ at }: { at?: Line }): boolean => {
    if (!at || isInside(line, at)) return false;
    if (at === line || isInside(at, line)) return Boolean(isAfter);
    return alignment.lines.indexOf(at) < alignment.lines.indexOf(line);
  };
  if (!writes.some(isDone)) return undefined;
  const next = writes.find((write) => !isDone(write));
  return next ? run.operand(next.op.node, next.position) : run.updated(weight.op.node);
}
