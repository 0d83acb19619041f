/** Checks a whole run, and gives what it finds as plain records with their source lines. */
import type { Run } from '../run/run';
import type { Program } from '../source/program';
import type { Unchecked } from './check';
import type { Finding } from './finding';
import { type WatchedTensor, watchedTensorOf } from './watched-tensor';
import { checkRun, type RunOptions } from './sweep';
import type { Watchpoint } from './watchpoint';

export interface Tally {
  readonly watchpoint: Watchpoint;
  /** Numbers of tensors, as in a `Report`. */
  checked: number;
  absent: number;
}

export interface Audit {
  /** In step order. */
  readonly hits: Finding[];
  /** The NaNs and infinities that reach no output and no weight. */
  readonly harmless: Finding[];
  readonly unchecked: (WatchedTensor & { readonly reason: string })[];
  /** Steps whose folders hold no operator's files, as when a run was killed. */
  readonly emptySteps: { readonly rank: number; readonly step: number }[];
  readonly tallies: readonly Tally[];
}

export interface AuditOptions extends RunOptions {
  /** Called only once there is a hit to place, since reading sources takes longer than checking a small dump. */
  readonly program: () => Promise<Program>;
}

export async function auditRun(run: Run, watchpoints: readonly Watchpoint[], options: AuditOptions): Promise<Audit> {
  const tallies = watchpoints.map((watchpoint) => ({ watchpoint, checked: 0, absent: 0 }));
  const audit: Audit = { hits: [], harmless: [], unchecked: [], emptySteps: [], tallies };
  // Where every NaN is a finding of its own, the statistics that it spoils add nothing.
  const findsEveryNaN = watchpoints.some(({ text }) => text === 'tensor_overflow');
  const isOpen = ({ spoilt }: Unchecked): boolean => !(spoilt && findsEveryNaN);
  for await (const { rank, step, hits, unchecked, checked, absent, readings } of checkRun(run, watchpoints, options)) {
    if (readings.length === 0 && rank.step(step).calls.length === 0) audit.emptySteps.push({ rank: rank.id, step });
    for (const hit of hits) {
      const [program, { findingOf, isHarmless }] = await Promise.all([options.program(), import('./finding')]);
      ((await isHarmless(program, hit, options.signal)) ? audit.harmless : audit.hits).push(findingOf(program, hit));
    }
    for (const { watchpoint, subject, reason } of unchecked.filter(isOpen)) {
      audit.unchecked.push({ ...watchedTensorOf(watchpoint, subject), reason });
    }
    for (const [i, tally] of tallies.entries()) {
      tally.checked += checked[i]!;
      tally.absent += absent[i]!;
    }
  }
  return audit;
}
