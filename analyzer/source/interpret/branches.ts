/** Branches and loops whose course the source does not tell. The graph's nodes say which way they went. */
import type { Statement } from '../../python/ast';
import { OutOfFuel } from './frame';
import type { Changes } from './journal';
import type { Abstract, Frame, Sequence, Support } from './model';
import { equal, isNone, NONE, unknown } from './values';

/** How a block was left, if not by its end. */
export type Exit =
  { readonly kind: 'break' | 'continue' | 'raise' } | { readonly kind: 'return'; readonly value: Abstract };

export interface Branch {
  run(): Abstract;
  readonly statements?: readonly Statement[];
  /** Whether the last run ended in `raise`, which a recorded run cannot have reached. */
  raised?(): boolean;
}

interface Trial {
  readonly value: Abstract;
  readonly support: Support;
  readonly changes: Changes<Abstract>;
}

const NO_SUPPORT: Support = { found: 0, exact: 0, failed: 0, settled: 0 };
const UNDECIDED = 'the dump does not show which way an earlier branch or loop went';

export function attempt<T>(frame: Frame, run: () => T): { value: T; support: Support; undo: () => Changes<Abstract> } {
  const { journal, tracer } = frame.machine;
  const [mark, count] = [journal.mark(), tracer?.count() ?? 0];
  const value = run();
  return { value, support: tracer?.supportSince(count) ?? NO_SUPPORT, undo: () => journal.undo(mark) };
}

function onTrial<T>({ machine }: Frame, run: () => T): T {
  machine.trials++;
  const value = run();
  machine.trials--;
  return value;
}

const ran = ({ found, exact, failed }: Support): boolean =>
  found > 0 && (failed === 0 || (exact > 0 && found > failed));

/** Runs the branch that the graph bears out. If there is none, leaves only what holds after either. */
export function chooseBranch(
  frame: Frame,
  first: Branch,
  second: Branch,
): { value: Abstract; taken?: Branch; foundNodes?: boolean } {
  const trial = (branch: Branch): Trial => {
    const { value, support, undo } = attempt(frame, () => onTrial(frame, () => branch.run()));
    return { value, support, changes: undo() };
  };
  const [a, b] = [trial(first), trial(second)];
  const impossible = (branch: Branch, { support }: Trial): boolean =>
    Boolean(branch.raised?.()) ||
    (support.failed > 0 && support.found === 0 && !frame.machine.tracer?.mentions(frame, branch.statements ?? []));
  const beats = ({ support: own }: Trial, { support: other }: Trial): boolean => {
    // A side without operations cannot fail, so one that partly does is no better.
    if (!ran(own) || (own.failed > 0 && other.found + other.failed === 0 && own.isRagged)) return false;
    return (
      !ran(other) ||
      (own.exact > other.exact && (other.exact === 0 || own.failed === 0)) ||
      (own.failed === 0 && other.failed > 0)
    );
  };
  const [firstOut, secondOut] = [impossible(first, a), impossible(second, b)];
  const [firstWins, secondWins] = firstOut === secondOut ? [beats(a, b), beats(b, a)] : [secondOut, firstOut];
  if (firstWins !== secondWins) {
    const taken = firstWins ? first : second;
    return { value: taken.run(), taken };
  }
  keepCommon(frame, a.changes, b.changes);
  return { value: merge(frame, a.value, b.value), foundNodes: a.support.exact + b.support.exact > 0 };
}

export function merge(frame: Frame, a: Abstract, b: Abstract): Abstract {
  if (equal(a, b)) return a;
  if (a.kind === 'sequence' && b.kind === 'sequence' && !a.open && !b.open && a.items.length === b.items.length) {
    return { ...a, items: a.items.map((item, i) => merge(frame, item, b.items[i] ?? NONE)) };
  }
  const present = isNone(a) ? b : isNone(b) ? a : undefined;
  if (present && present.kind !== 'traced' && present.kind !== 'constant') return { ...unknown(), unlessNone: present };
  return frame.machine.tracer?.either([a, b], UNDECIDED) ?? unknown();
}

function keepCommon(frame: Frame, a: Changes<Abstract>, b: Changes<Abstract>): void {
  const { journal, tracer } = frame.machine;
  for (const table of new Set([...a.tables.keys(), ...b.tables.keys()])) {
    const [left, right] = [a.tables.get(table), b.tables.get(table)];
    for (const name of new Set([...(left?.keys() ?? []), ...(right?.keys() ?? [])])) {
      const [one, other] = [left, right].map((side) => (side?.has(name) ? side.get(name) : table.get(name)));
      const only = one ?? other;
      // What only one side defines can only be used after that side, but it is not known to be there.
      const lone = only && tracer && table === frame.environment.variables ? merge(frame, only, unknown()) : only;
      journal.set(table, name, one && other ? merge(frame, one, other) : lone);
    }
  }
  for (const list of new Set([...a.sequences.keys(), ...b.sequences.keys()])) {
    const items = new Set([...(a.sequences.get(list) ?? list.items), ...(b.sequences.get(list) ?? list.items)]);
    journal.refill(list, [...items], true);
  }
}

const endsLoop = (exit: Exit | undefined): boolean => exit !== undefined && exit.kind !== 'continue';

export function spend(frame: Frame): void {
  if (--frame.machine.fuel < 0) throw new OutOfFuel();
}

/** Runs a loop body for each item. An open sequence is run for as long as the graph has nodes for it. */
export function repeat(
  frame: Frame,
  { items, open }: Sequence,
  body: (item: Abstract) => Exit | undefined,
): Exit | undefined {
  if (open) {
    const examples = items.map((item) => (item.kind === 'constant' ? unknown() : item));
    return repeatWhileBorneOut(
      frame,
      examples.map((example) => () => body(frame.machine.tracer?.another(example) ?? example)),
    );
  }
  for (const item of items) {
    spend(frame);
    const exit = body(item);
    if (endsLoop(exit)) return exit;
  }
  return undefined;
}

/** Takes any of the turns that finds new nodes, until none does. */
export function repeatWhileBorneOut(
  frame: Frame,
  turns: readonly (() => Exit | undefined)[],
  isSequel = false,
): Exit | undefined {
  for (let taken = 0, progress = true; progress; taken++) {
    progress = false;
    const trials: Pick<Trial, 'support' | 'changes'>[] = [];
    for (const turn of turns) {
      spend(frame);
      const { value: exit, support, undo } = attempt(frame, () => onTrial(frame, turn));
      // A turn that used up no node would find the same ones for ever.
      // A ragged one may have taken what the turn before left, or what follows the loop.
      progress = ran(support) && support.settled > 0 && !(support.isRagged && (taken > 0 || isSequel));
      if (progress && endsLoop(exit)) return exit;
      if (progress) break;
      trials.push({ support, changes: undo() });
    }
    if (progress) continue;
    // A turn that plainly has no nodes did not happen. Any other may have, and what it assigns is then in doubt.
    for (const { support, changes } of trials) {
      const ruledOut = support.failed > 0 && (support.exact === 0 || support.isRagged) && taken > 0;
      if (!ruledOut) keepCommon(frame, changes, { tables: new Map(), sequences: new Map() });
    }
  }
  return undefined;
}
