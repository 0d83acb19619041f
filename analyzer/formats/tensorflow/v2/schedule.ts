/** Divides a dump into calls and steps. Nothing but time links a trace to its call. */
import type { ProblemLog } from '../../common/problem-log';
import { type GraphDefinition, isWithin, type OpDefinition } from './files/definitions';
import type { FileSetReader } from './files/file-set-reader';
import type { Range } from './files/traces';

/** How many executions, and how many traces, TensorFlow keeps by default. */
const RING_SIZE = 1000;
const RING_DROPPED = "TensorFlow's ring buffer dropped some calls: record with circular_buffer_size=-1";

export interface ScheduledCall {
  readonly graph: GraphDefinition;
  readonly traces: Range;
  /** Absent for a call that raised or was killed, and for a `Session` run. */
  readonly execution?: number;
  /** Some of its traces are lost, so the rest cannot be counted off against the turns of a loop. */
  readonly isPartial: boolean;
}

/** A compiled call, or the eager operators between two. */
export type Item = ScheduledCall | { readonly graph?: undefined; readonly executions: Range };

/** The input pipeline runs on other threads, and ahead of the steps. */
export const isPipeline = (graph: GraphDefinition): boolean =>
  isWithin(graph, ({ name }) => name.startsWith('Dataset_'));

const isOutermost = ({ outer }: GraphDefinition): boolean => !outer?.outer;

function graphsIn(reader: FileSetReader, { start, end }: Range): Set<GraphDefinition> {
  const graphs = new Set<GraphDefinition>();
  for (let trace = start, last; trace < end; trace++) {
    const graph = reader.opOf(trace)?.graph;
    if (graph && graph !== last && !isPipeline((last = graph))) graphs.add(graph);
  }
  return graphs;
}

/** The graph around all that ran. A `Session` runs the unnamed root itself. */
function topOf(graphs: ReadonlySet<GraphDefinition>): GraphDefinition | undefined {
  let top = [...graphs].find(({ outer }) => !outer) ?? [...graphs].find(isOutermost) ?? [...graphs][0];
  while (top?.outer && (top.isPart || !isOutermost(top))) top = top.outer;
  return top;
}

/** Without executions, a call ends at the longest pause before a result of its outermost graph comes again. */
function splitAtRepeats(reader: FileSetReader, range: Range, ran = graphsIn(reader, range)): Range[] {
  const { traces } = reader;
  const top = topOf(ran);
  const pause = (trace: number): number => traces.timeOf(trace) - traces.timeOf(trace - 1);
  const ranges: Range[] = [];
  let seen = new Map<OpDefinition, number>();
  let [start, last] = [range.start, range.start];
  for (let trace = start; trace < range.end; trace++) {
    const op = reader.opOf(trace);
    if (!op || op.graph !== top) continue;
    const { slot } = traces.seriesOf(trace);
    if (seen.get(op) === slot) {
      let end = trace;
      for (let earlier = trace; earlier > last; earlier--) if (pause(earlier) > pause(end)) end = earlier;
      ranges.push({ start, end });
      [start, seen] = [end, new Map<OpDefinition, number>()];
    }
    if (!seen.has(op)) seen.set(op, slot);
    last = trace;
  }
  return [...ranges, { start, end: range.end }];
}

/** The executions and traces of a stretch of time. */
interface Span {
  readonly executions: Range;
  readonly traces: Range;
}

function itemsOf(reader: FileSetReader, span: Span, log: ProblemLog): Item[] {
  const { traces, executions } = reader;
  const items: Item[] = [];
  const traceless = new Set<GraphDefinition>();
  const add = (graph: GraphDefinition, range: Range, execution?: number): void => {
    const followsLoss = range.end > range.start && traceless.delete(graph);
    if (followsLoss) log.report(traces.file.path, RING_DROPPED);
    if (range.end === range.start && !reader.notes.exist) traceless.add(graph);
    const isDamaged = traces.afterDamage.some((trace) => range.start <= trace && trace <= range.end);
    items.push({ graph, traces: range, execution, isPartial: followsLoss || isDamaged });
  };
  let previous: { range: Range; ran: Set<GraphDefinition> } | undefined;
  let [trace, eager] = [span.traces.start, span.executions.start];
  for (let index = eager; index < span.executions.end; index++) {
    const { call, time } = executions.entries[index]!;
    if (!call) continue;
    if (eager < index) items.push({ executions: { start: eager, end: index } });
    eager = index + 1;
    const start = trace;
    while (trace < span.traces.end && traces.timeOf(trace) <= time) trace++;
    const range = { start, end: trace };
    // Most calls go as the one before did, and need no second look.
    const known = previous && traces.areAlike(range, previous.range) ? previous.ran : undefined;
    const ran = known ?? graphsIn(reader, range);
    const graph = reader.graphOf(call, ran) ?? topOf(ran);
    // Calls whose executions are lost, or that raised, leave their traces before the next call's.
    const parts = known ? [range] : splitAtRepeats(reader, range, ran);
    if (parts.length === 1) previous = { range, ran };
    for (const part of graph ? parts : []) add(graph!, part, part === parts.at(-1) ? index : undefined);
  }
  if (eager < span.executions.end) items.push({ executions: { start: eager, end: span.executions.end } });
  for (const range of splitAtRepeats(reader, { start: trace, end: span.traces.end })) {
    const graph = topOf(graphsIn(reader, range));
    if (graph) add(graph, range);
  }
  return items;
}

/** A step ends before a function that it has called is called again. Eager operators go with the call before them. */
function stepsOf(items: readonly Item[]): Item[][] {
  const steps: Item[][] = [];
  let called = new Set<string>();
  for (const item of items) {
    const name = item.graph?.name.replace(/_\d+$/, '');
    if (steps.length === 0 || (name !== undefined && called.has(name))) {
      steps.push([]);
      called = new Set();
    }
    if (name !== undefined) called.add(name);
    steps.at(-1)!.push(item);
  }
  return steps;
}

/** The steps of a dump that may be growing. A recording marks where they begin. */
export class Schedule {
  private readonly marked = new Map<number, readonly Item[]>();
  /** The first mark whose step may still grow, and where that step's records begin. */
  private open = { mark: 0, execution: 0, trace: 0 };

  constructor(
    private readonly reader: FileSetReader,
    private readonly log: ProblemLog,
  ) {}

  /** Calls without traces show that the ring buffer went round. Where one call or eager operators fill it, none does. */
  reportFullRing(): void {
    const { traces, executions, notes } = this.reader;
    if (notes.exist || this.log.problems.some(({ cause }) => cause === RING_DROPPED)) return;
    const { length } = executions.entries;
    const calls = executions.entries.filter(({ call }) => call).length;
    const full =
      length === RING_SIZE && calls < length ? executions : traces.count === RING_SIZE && calls <= 1 && traces;
    const cause = `it has exactly the ${RING_SIZE} records that TensorFlow's ring buffer keeps, so earlier ones may be lost`;
    if (full) this.log.report(full.file.path, `${cause}: record with circular_buffer_size=-1`);
  }

  /** By number, in the order in which they were recorded. */
  steps(): ReadonlyMap<number, readonly Item[]> {
    const { reader, log } = this;
    const { traces, notes } = reader;
    const { entries } = reader.executions;
    if (!notes.exist) {
      const all = { executions: { start: 0, end: entries.length }, traces: { start: 0, end: traces.count } };
      return new Map(stepsOf(itemsOf(reader, all, log)).entries());
    }
    for (const { step } of notes.marks.slice(this.open.mark)) {
      const { mark, execution, trace } = this.open;
      const until = notes.marks[mark + 1]?.time ?? Infinity;
      const next = { mark: mark + 1, execution, trace };
      while (next.execution < entries.length && entries[next.execution]!.time < until) next.execution++;
      while (next.trace < traces.count && traces.timeOf(next.trace) < until) next.trace++;
      const span = { executions: { start: execution, end: next.execution }, traces: { start: trace, end: next.trace } };
      const items = itemsOf(reader, span, log);
      if (items.length > 0) this.marked.set(step, items);
      if (until < Infinity) this.open = next;
    }
    return this.marked;
  }
}
