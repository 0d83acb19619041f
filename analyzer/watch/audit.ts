/** Checks a whole run, and gives what it finds as plain records with their source lines. */
import type { Pass } from '../run/graph';
import type { Run } from '../run/run';
import type { Program } from '../source/program';
import type { Hit, Unchecked } from './check';
import { isOverflow } from './conditions';
import type { Subject } from './subjects';
import { checkRun, type RunOptions } from './sweep';
import { tracerOf } from './trace';
import { linkOf } from './trace/links';
import { spotAt } from './trace/spots';
import type { Comparison } from './verdict';
import type { Watchpoint } from './watchpoint';

interface Place {
  /** The watchpoint's text. */
  readonly watchpoint: string;
  readonly step: number;
  readonly rank: number;
  readonly pass: Pass;
  /** The operator's type, or `Parameter`. */
  readonly op: string;
  readonly node: string;
  readonly slot: number;
}

export interface Finding extends Place {
  readonly file?: string;
  readonly line?: number;
  /** False when only a recorded stack supports the line. */
  readonly certain: boolean;
  readonly detail: string;
  readonly comparisons: readonly Comparison[];
}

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
  readonly unchecked: (Place & { readonly reason: string })[];
  readonly tallies: readonly Tally[];
}

export interface AuditOptions extends RunOptions {
  /** Called only once there is a hit to place, since reading sources takes longer than checking a small dump. */
  readonly program: () => Promise<Program>;
}

const placeOf = ({ text }: Watchpoint, { run, port, operator }: Subject): Place => ({
  watchpoint: text,
  step: run.call.step.number,
  rank: run.call.step.rank.id,
  pass: operator.pass,
  op: port.node.type,
  node: port.node.name,
  slot: port.slot,
});

function findingOf(program: Program, { watchpoint, subject, detail, comparisons }: Hit): Finding {
  const { file, line, certain } = linkOf(program, spotAt(subject.run, { node: subject.operator, slot: 0 }));
  return { ...placeOf(watchpoint, subject), file, line, certain, detail, comparisons };
}

async function isHarmless(program: Program, { watchpoint, subject }: Hit, signal?: AbortSignal): Promise<boolean> {
  if (!isOverflow(watchpoint.condition)) return false;
  return (await tracerOf(program).verdict({ run: subject.run, node: subject.port.node }, { signal })) === 'harmless';
}

export async function auditRun(run: Run, watchpoints: readonly Watchpoint[], options: AuditOptions): Promise<Audit> {
  const tallies = watchpoints.map((watchpoint) => ({ watchpoint, checked: 0, absent: 0 }));
  const audit: Audit = { hits: [], harmless: [], unchecked: [], tallies };
  // Where every NaN is a finding of its own, the statistics that it spoils add nothing.
  const findsEveryNaN = watchpoints.some(({ text }) => text === 'tensor_overflow');
  const isOpen = ({ spoilt }: Unchecked): boolean => !(spoilt && findsEveryNaN);
  for await (const { hits, unchecked, checked, absent } of checkRun(run, watchpoints, options)) {
    for (const hit of hits) {
      const program = await options.program();
      ((await isHarmless(program, hit, options.signal)) ? audit.harmless : audit.hits).push(findingOf(program, hit));
    }
    for (const { watchpoint, subject, reason } of unchecked.filter(isOpen)) {
      audit.unchecked.push({ ...placeOf(watchpoint, subject), reason });
    }
    for (const [i, tally] of tallies.entries()) {
      tally.checked += checked[i]!;
      tally.absent += absent[i]!;
    }
  }
  return audit;
}
