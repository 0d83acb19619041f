/** The baseline of a replay, and what it says of single values. */
import { UserError } from '../../common/errors';
import { type Program, setBaselines } from '../../source';
import { type Reading, type Value } from '../../tensor';
import { type Difference, sweepDifferences } from '../../tensor/difference';
import { sameShape } from '../../tensor/types';
import { readingOf } from '../subjects';
import { isDense } from '../trace/values/health';
import { isPort, PortComparer } from '../port';
import { Comparer } from './comparer';
import { DEFAULT_TOLERANCE } from './outcomes';

const NO_BASELINE = 'Give a second dump as "baseline" in the launch configuration.';

export type RunComparer = Pick<Comparer, 'program' | 'baseline' | 'baselineOf' | 'compareStep' | 'compare'>;

const comparers = new WeakMap<Program, RunComparer>();

/** Runs of one text are lined up by their lines, and others by their values. */
export const comparerFor = (program: Program, baseline: Program, tolerance = DEFAULT_TOLERANCE): RunComparer =>
  new (isPort(program.run, baseline.run) ? PortComparer : Comparer)(program, baseline, tolerance);

/** From now on, the program's values answer `base(x)`. */
export function attachBaseline(program: Program, baseline: Program): void {
  const comparer = comparerFor(program, baseline);
  comparers.set(program, comparer);
  setBaselines(program.run, (value) => comparer.baselineOf(value));
}

export function comparerOf(program: Program): RunComparer {
  const comparer = comparers.get(program);
  if (!comparer) throw new UserError(NO_BASELINE);
  return comparer;
}

/** Absent without a baseline. The difference is absent unless both have elements, in one shape. */
export async function besideBaseline(value: Value): Promise<{ reading: Reading; difference?: Difference } | undefined> {
  const other = value.kind === 'tensor' ? value.baseline?.() : undefined;
  if (!other) return undefined;
  const [own, reading] = [readingOf(value), readingOf(other)];
  if (!isDense(own) || !isDense(reading) || !sameShape(own.shape, reading.shape)) return { reading };
  const [difference] = await sweepDifferences([[own, reading]], DEFAULT_TOLERANCE);
  return { reading, difference: difference instanceof UserError ? undefined : difference };
}
