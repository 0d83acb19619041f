/**
 * The trace of a call, from the marks that the recorder compiled into its graphs. A mark copies one tensor of one event,
 * and has a side effect, so a graph lists its marks in Python's order.
 */
import { memoised } from '../../common/collections';
import { isOperator } from '../../run/graph';
import {
  type CallTrace,
  type Occurrence,
  type RunNode,
  tensorsOf,
  type TracedObject,
  type TraceEvent,
  writesIn,
} from '../../run/trace';
import type { TraceRecords } from '../trace/records';
import type { DumpGraph, DumpNode } from './graph/node';
import { memoryOf } from './graph/operators';

/** On Ascend a graph can hold both branches of an `if`, and only files show which ran. */
const INLINE_SWITCH = 'ConditionSwitch';

interface MarkedRun {
  readonly graph: DumpGraph;
  readonly turn: { readonly start: number };
  markTime(mark: DumpNode): number | undefined;
}

/** The marks of one occurrence of an event. */
interface MarkGroup {
  readonly event: number;
  /** By the position of their tensor in the event. */
  readonly marks: Map<string, DumpNode>;
  readonly operators: DumpNode[];
}

/** An operator belongs to the first mark that depends on it. `rest` is what no mark of the graph depends on. */
const groupsIn = memoised((nodes: readonly DumpNode[]): { groups: MarkGroup[]; rest: DumpNode[] } => {
  const groups: MarkGroup[] = [];
  const claimed = new Set<DumpNode>();
  for (const node of nodes) {
    if (!node.mark?.event) continue;
    const { event, position } = node.mark;
    const last = groups.at(-1);
    const group = last?.event === event && !last.marks.has(`${position}`) ? last : undefined;
    if (!group) groups.push({ event, marks: new Map(), operators: [] });
    const { marks, operators } = groups.at(-1)!;
    marks.set(`${position}`, node);
    const pending = [node];
    for (let next = pending.pop(); next; next = pending.pop()) {
      if (claimed.has(next)) continue;
      claimed.add(next);
      if (isOperator(next)) operators.push(next);
      for (const input of next.inputs) pending.push(input);
    }
  }
  return { groups, rest: nodes.filter((node) => isOperator(node) && !claimed.has(node)) };
});

export class Marks {
  private readonly whole = new WeakMap<DumpGraph, CallTrace | undefined>();

  constructor(
    private readonly records: TraceRecords,
    /** Whether every operator that ran left a file. */
    private readonly isComplete: boolean,
  ) {}

  /** A wrapper such as `TrainOneStepCell` calls its arguments `inputs0` and so on. The user's code has names for them. */
  nameInputs({ nodes }: DumpGraph): void {
    for (const { event, marks } of groupsIn(nodes).groups) {
      const known = this.eventOf(event);
      for (const [key, path] of known ? tensorsOf(known) : []) {
        const node = marks.get(key)?.operands[0]?.node;
        if (node?.kind === 'input') node.variable ??= path;
      }
    }
  }

  /** The events whose marks these graphs have. Any other was compiled, and then dropped. */
  eventsIn(graphs: readonly DumpGraph[]): TraceEvent[] {
    const ids = new Set(graphs.flatMap(({ nodes }) => groupsIn(nodes).groups.map(({ event }) => event)));
    return [...ids].flatMap((id) => this.eventOf(id) ?? []);
  }

  objects(): TracedObject[] {
    this.records.scan();
    return this.records.constructed();
  }

  traceOf(runs: readonly MarkedRun[]): CallTrace | undefined {
    const [only, more] = runs;
    const marked = runs.map((run) => this.groupsThatRan(run));
    if (!only || more || marked[0] !== groupsIn(only.graph.nodes).groups) return this.assemble(runs, marked);
    if (!this.whole.has(only.graph)) this.whole.set(only.graph, this.assemble(runs, marked));
    return this.whole.get(only.graph);
  }

  /** Where a call failed, the marks end with that of the statement which it failed in. */
  private groupsThatRan(run: MarkedRun): readonly MarkGroup[] {
    const { nodes } = run.graph;
    const { groups } = groupsIn(nodes);
    const ran = ({ marks }: MarkGroup): boolean => [...marks.values()].some((mark) => run.markTime(mark) !== undefined);
    if (nodes.some(({ type }) => type === INLINE_SWITCH)) return this.isComplete ? groups.filter(ran) : [];
    const count = this.isComplete ? groups.findLastIndex(ran) + 2 : Infinity;
    return count > 1 && count < groups.length ? groups.slice(0, count) : groups;
  }

  private assemble(runs: readonly MarkedRun[], marked: readonly (readonly MarkGroup[])[]): CallTrace | undefined {
    const occurrences: Occurrence[] = [];
    const startOf = (runIndex: number): number => {
      const [mark] = marked[runIndex]?.[0]?.marks.values() ?? [];
      return (mark && runs[runIndex]?.markTime(mark)) ?? runs[runIndex]?.turn.start ?? 0;
    };
    let waiting: RunNode[] = [];
    for (const runIndex of [...runs.keys()].sort((a, b) => startOf(a) - startOf(b))) {
      const inRun = (node: DumpNode): RunNode => ({ runIndex, node });
      const first = occurrences.length;
      for (const { event: id, marks, operators } of marked[runIndex] ?? []) {
        const event = this.eventOf(id);
        if (!event) return void this.records.reportLoss();
        // What a graph computes for the next, such as the test of an `if`, is part of the statement that goes on there.
        const handed = waiting.splice(0).filter(({ node }) => !event.enters && node.pass === 'forward');
        const tensor: Occurrence['tensor'] = (key) => {
          const copier = marks.get(key);
          const port = copier?.operands[0];
          return port && { runIndex, port, memory: memoryOf(port), copier };
        };
        occurrences.push({ event, operators: [...handed, ...operators.map(inRun)], tensor });
      }
      // A dump of chosen operators can miss a whole branch, and with it an assignment.
      if (!this.isComplete && !isBalanced(occurrences.slice(first))) return undefined;
      waiting = waiting.concat(groupsIn(runs[runIndex]!.graph.nodes).rest.map(inRun));
    }
    const graphs = runs.map(({ graph }) => graph);
    return occurrences[0]?.event.enters ? { occurrences, writes: writesIn(graphs, memoryOf) } : undefined;
  }

  private eventOf(id: number): TraceEvent | undefined {
    if (!this.records.events.has(id)) this.records.scan();
    return this.records.events.get(id)?.event;
  }
}

/** Whether each call that begins among the occurrences ends among them, and no other does. */
function isBalanced(occurrences: readonly Occurrence[]): boolean {
  let depth = 0;
  for (const { event } of occurrences) {
    if (!event.enters && depth === 0) return false;
    depth += event.enters ? 1 : event.leaves || event.ran?.role === 'return' ? -1 : 0;
  }
  return depth === 0;
}
