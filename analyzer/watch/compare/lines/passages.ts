/** Lines up the statements of two calls, function by function, as a diff does. */
import { diffArrays } from 'diff';
import { ensure } from '../../../common/collections';
import type { GraphNode } from '../../../run/graph';
import type { CompiledCall, GraphRun, Launch } from '../../../run/run';
import type { Holder, Program } from '../../../source';
import type { Scope, Value } from '../../../tensor/value';
import { both, type Both, type Side } from '../sides';
import { type Frame, framesOf, type Statement } from './statements';

/** Two functions that differ in more statements than this have little in common. */
const MOST_EDITS = 2000;

/** A statement that both runs have, or a stretch in which they differ. One side of that may be empty. */
export interface Passage {
  readonly statements: Both<readonly Statement[]>;
  readonly isEdited: boolean;
  readonly within: FramePair;
  readonly index: number;
  /** The statement at which each side stands as it begins. An empty side waits at its next one, or else has ended. */
  readonly at: Both<Statement>;
  readonly before: Both<Scope>;
  readonly after: Both<Scope>;
  readonly callees: FramePair[];
}

export interface FramePair {
  readonly frames: Both<Frame>;
  readonly caller?: Passage;
  readonly passages: Passage[];
}

/** Stretches of both lists, in order. One that is `isSame` has a single item on each side. */
function lineUp<T>(lists: Both<readonly T[]>, keyOf: (item: T) => string): { items: Both<T[]>; isSame: boolean }[] {
  const changes = diffArrays(lists[0].map(keyOf), lists[1].map(keyOf), { maxEditLength: MOST_EDITS });
  if (!changes) return [{ items: both((side) => [...lists[side]]), isSame: false }];
  const stretches: { items: Both<T[]>; isSame: boolean }[] = [];
  let [i, j] = [0, 0];
  for (const { added, removed, count } of changes) {
    const items = [
      added ? [] : lists[0].slice(i, (i += count)),
      removed ? [] : lists[1].slice(j, (j += count)),
    ] as const;
    const last = stretches.at(-1);
    if (!added && !removed)
      items[0].forEach((item, k) => stretches.push({ items: [[item], [items[1][k]!]], isSame: true }));
    else if (last?.isSame === false) last.items = both((side) => last.items[side].concat(items[side]));
    else stretches.push({ items, isSame: false });
  }
  return stretches;
}

/** A loop whose header was edited keeps its turns. An edited statement still gives values to the same names. */
function stretchesOf(frames: Both<Frame>): Both<Statement[]>[] {
  const key = ({ header, text }: Statement): string => (header && !header.endsWith('if') ? header : text);
  const role = (one: Statement): string =>
    one.header ?? (one.text.startsWith('return') ? 'return' : one.writes().join());
  return lineUp([frames[0].statements, frames[1].statements], key).flatMap(({ items, isSame }) => {
    const isParallel = !isSame && items[0].length === items[1].length;
    return isParallel ? lineUp(items, role).map((stretch) => stretch.items) : [items];
  });
}

export const returnedBy = ({ frames }: FramePair): Both<Value | undefined> =>
  both((side) => frames[side].statements.at(-1)?.visit.returned());

export class Passages {
  readonly outermost: FramePair[];
  /** In the order in which they began. */
  readonly all: Passage[] = [];
  private readonly byLine = new Map<object | undefined, Passage>();
  private readonly owners = new Map<GraphRun, Map<GraphNode, Statement>>();

  constructor(programs: Both<Program>, calls: Both<CompiledCall>) {
    const frames = both((side) => framesOf(programs[side], calls[side]));
    const statements = new Set(frames.flat().flatMap((frame) => frame.statements));
    for (const statement of statements) {
      for (const inner of statement.callees.flatMap((frame) => frame.statements)) statements.add(inner);
      for (const { run, node } of statement.launches) ensure(this.owners, run, () => new Map()).set(node, statement);
    }
    this.outermost = this.pair(frames);
  }

  statementOf({ run, node }: Launch): Statement | undefined {
    return this.owners.get(run)?.get(node);
  }

  /** A function that only one run calls is part of the line that calls it. */
  around(statement: Statement | undefined): Passage | undefined {
    return statement && (this.byLine.get(statement.visit.identity?.line) ?? this.around(statement.frame.caller));
  }

  /** The baseline's variables at the same point, unless that lies in the middle of an edited stretch. */
  baselineScope({ line, isAfter }: Holder): Scope | undefined {
    const passage = this.byLine.get(line);
    const edge = passage?.statements[0].at(isAfter ? -1 : 0);
    return edge?.visit.identity?.line === line ? (isAfter ? passage?.after : passage?.before)?.[1] : undefined;
  }

  /** Under an unchanged line, a function or a cell may have been renamed. Under an edited one, it may be another. */
  private pair(frames: Both<readonly Frame[]>, caller?: Passage): FramePair[] {
    return lineUp(frames, ({ name }) => name).flatMap(({ items: [own, other], isSame }) =>
      isSame || (own.length === other.length && !caller?.isEdited)
        ? own.map((frame, i) => this.alignFrames([frame, other[i]!], caller))
        : [],
    );
  }

  private alignFrames(frames: Both<Frame>, caller?: Passage): FramePair {
    const within: FramePair = { frames, caller, passages: [] };
    const done = [0, 0];
    const scopeAt = (side: Side): Scope => {
      const { statements } = frames[side];
      return statements[done[side]!]?.visit.before ?? statements.at(-1)!.visit.after;
    };
    for (const statements of stretchesOf(frames)) {
      const before = both(scopeAt);
      const at = both((side) => frames[side].statements[done[side]!] ?? frames[side].statements.at(-1)!);
      const after = both((side) => statements[side].at(-1)?.visit.after ?? before[side]);
      statements.forEach(({ length }, side) => (done[side]! += length));
      const [own, other] = statements.map((list) => list.map(({ text }) => text).join('\n'));
      const index = within.passages.length;
      const passage: Passage = { statements, isEdited: own !== other, within, index, at, before, after, callees: [] };
      within.passages.push(passage);
      this.all.push(passage);
      for (const { visit } of statements.flat()) this.byLine.set(visit.identity?.line, passage);
      const callees = both((side) => statements[side].flatMap((statement) => statement.callees));
      passage.callees.push(...this.pair(callees, passage));
    }
    return within;
  }
}
