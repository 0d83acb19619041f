/** Divides a dump into calls and steps. Nothing but time links a trace to its call. */
import type { ProblemLog } from '../../../run/problems';
import { type GraphDefinition, isWithin, type OpDefinition } from './definitions';
import type { FileSetReader } from './file-set-reader';

/** From `start` to just before `end`. */
export interface Range {
  readonly start: number;
  readonly end: number;
}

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
  const graphs = new Set<GraphDefinition | undefined>();
  for (let trace = start; trace < end; trace++) graphs.add(reader.opOf(trace)?.graph);
  return new Set([...graphs].filter((graph): graph is GraphDefinition => graph !== undefined && !isPipeline(graph)));
}

/** The graph around all that ran. A `Session` runs the unnamed root itself. */
function topOf(graphs: ReadonlySet<GraphDefinition>): GraphDefinition | undefined {
  let top = [...graphs].find(({ outer }) => !outer) ?? [...graphs].find(isOutermost) ?? [...graphs][0];
  while (top?.outer && (top.isPart || !isOutermost(top))) top = top.outer;
  return top;
}

/** Without executions, a call ends at the longest pause before a result of its outermost graph comes again. */
function splitAtRepeats(reader: FileSetReader, range: Range): Range[] {
  const { traces } = reader;
  const top = topOf(graphsIn(reader, range));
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

function itemsOf(reader: FileSetReader, log: ProblemLog): Item[] {
  const { traces, executions } = reader;
  const items: Item[] = [];
  const traceless = new Set<GraphDefinition>();
  const add = (graph: GraphDefinition, range: Range, execution?: number): void => {
    const followsLoss = range.end > range.start && traceless.delete(graph);
    if (followsLoss) {
      log.report(traces.file.path, "TensorFlow's ring buffer dropped some calls: record with circular_buffer_size=-1");
    }
    if (range.end === range.start) traceless.add(graph);
    const isDamaged = traces.afterDamage.some((trace) => range.start <= trace && trace <= range.end);
    items.push({ graph, traces: range, execution, isPartial: followsLoss || isDamaged });
  };
  let [trace, eager] = [0, 0];
  for (const [index, { call, time }] of executions.entries.entries()) {
    if (!call) continue;
    if (eager < index) items.push({ executions: { start: eager, end: index } });
    eager = index + 1;
    const start = trace;
    while (trace < traces.count && traces.timeOf(trace) <= time) trace++;
    const range = { start, end: trace };
    const ran = graphsIn(reader, range);
    const graph = reader.graphOf(call, ran) ?? topOf(ran);
    // Calls whose executions are lost, or that raised, leave their traces before the next call's.
    const parts = splitAtRepeats(reader, range);
    for (const part of graph ? parts : []) add(graph!, part, part === parts.at(-1) ? index : undefined);
  }
  if (eager < executions.entries.length) items.push({ executions: { start: eager, end: executions.entries.length } });
  for (const range of splitAtRepeats(reader, { start: trace, end: traces.count })) {
    const graph = topOf(graphsIn(reader, range));
    if (graph) add(graph, range);
  }
  return items;
}

/** A step ends before a function that it has called is called again. Eager operators go with the call before them. */
export function stepsOf(reader: FileSetReader, log: ProblemLog): Item[][] {
  const steps: Item[][] = [];
  let called = new Set<string>();
  for (const item of itemsOf(reader, log)) {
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
