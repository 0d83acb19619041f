/** Checks a whole run, and gives what it finds as plain records with their source lines. */
import type { Run } from '../run/run';
import type { Program } from '../source/program';
import type { Hit, Unchecked } from './check';
import type { Finding } from './finding';
import { type WatchedTensor, watchedTensorOf } from './watched-tensor';
import { checkRun, type RunOptions } from './sweep';
import { unrecordedResult } from '../run/unseen';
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
  /** The NaNs and infinities that the program throws away on purpose, or never uses. */
  readonly harmless: Finding[];
  readonly unchecked: (WatchedTensor & { readonly reason: string })[];
  /** Steps whose folders hold no operator's files, as when a run was killed. */
  readonly emptySteps: { readonly rank: number; readonly step: number }[];
  /** The first returned value that a search for NaN and Inf would need, and the dump lacks. */
  unrecorded?: string;
  /** How many hits were left out, since they follow from others. */
  consequences: number;
  readonly tallies: readonly Tally[];
}

export interface AuditOptions extends RunOptions {
  /** Called only once there is a hit to place, since reading sources takes longer than checking a small dump. */
  readonly program: () => Promise<Program>;
  /** The watchpoints of whose hits only the first of each fault is wanted. */
  readonly merged?: ReadonlySet<Watchpoint>;
}

async function addHits(audit: Audit, hits: readonly Hit[], options: AuditOptions): Promise<void> {
  const [program, { findingOf, sortHits }] = await Promise.all([options.program(), import('./finding')]);
  const { harmful, harmless, consequences } = await sortHits(program, hits, options.merged, options.signal);
  for (const hit of harmful) audit.hits.push(findingOf(program, hit));
  for (const hit of harmless) audit.harmless.push(findingOf(program, hit));
  audit.consequences += consequences;
}

export async function auditRun(run: Run, watchpoints: readonly Watchpoint[], options: AuditOptions): Promise<Audit> {
  const tallies = watchpoints.map((watchpoint) => ({ watchpoint, checked: 0, absent: 0 }));
  const audit: Audit = { hits: [], harmless: [], unchecked: [], emptySteps: [], consequences: 0, tallies };
  // Where every NaN is a finding of its own, the statistics that it spoils add nothing.
  const findsEveryNaN = watchpoints.some(({ text }) => text === 'tensor_overflow');
  const isOpen = ({ spoilt }: Unchecked): boolean => !(spoilt && findsEveryNaN);
  const seen = new WeakSet<object>();
  for await (const { rank, step, hits, unchecked, checked, absent, readings } of checkRun(run, watchpoints, options)) {
    if (readings.length === 0 && rank.step(step).calls.length === 0) audit.emptySteps.push({ rank: rank.id, step });
    if (hits.length > 0) await addHits(audit, hits, options);
    // A screened step has the readings of an earlier one.
    if (findsEveryNaN && !seen.has(readings) && seen.add(readings))
      audit.unrecorded ??= unrecordedResult(rank.step(step));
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
