/** Turns what a trace wrote down into values that expressions can read, at one instant of one compiled call. */
import { groupBy, memoised } from '../../common/collections';
import { type GraphNode, mayBeAlike, type Port, typeOf } from '../../run/graph';
import type { CompiledCall, GraphRun } from '../../run/run';
import type { CallTrace, TracedTensor, Variables, Write } from '../../run/trace';
import { missing, type Reading } from '../../tensor/types';
import type { ObjectValue, Scope, Value } from '../../tensor/value';
import { standingFor } from '../holders';
import { portValue } from '../port-value';
import { type Binding, type Bindings, itemsOf } from './bindings';
import type { Activation, History } from './history';

const UNREAD = missing('this compiled call does not read that weight, so the dump does not have it here');
const UNLINKED = missing('it comes from outside this compiled call, or from a part of it that did not run');
const CHANGED_IN_PLACE = missing('a later line changed its memory in place, under another name or through a view');

/** Whether a write into a variable's memory shows under its name. */
type WriteTest = (write: Write) => boolean;

const isSame = (a: Port | undefined, b: Port): boolean => a?.node === b.node && a.slot === b.slot;

const writesByMemory = memoised(({ writes }: CallTrace) =>
  groupBy(writes, ({ memory: { node } }) => (node.kind === 'weight' ? node.name : node.kind === 'carried' ? '' : node)),
);

const weightsByName = memoised((nodes: readonly GraphNode[]) =>
  groupBy(
    nodes.filter(({ kind }) => kind === 'weight'),
    ({ name }) => name,
  ),
);

export class TracedValues {
  /** `now` is the index of the last occurrence that has happened. */
  constructor(
    private readonly history: History,
    private readonly call: CompiledCall,
    private readonly now: number,
  ) {}

  /** Functions and modules among the globals would hide the expression language's own `np` and `abs`. */
  scope(variables: Bindings, activation: Activation): Scope {
    const { globals } = activation;
    const lookup = (name: string): Value | undefined => {
      const own = variables.get(name);
      const global = own ? undefined : globals?.attributes().get(name);
      return own
        ? this.of(own, (write) => this.reaches(write, activation, name))
        : global && global.kind !== 'label'
          ? this.of({ value: global, at: -1 })
          : undefined;
    };
    return { names: () => [...variables.keys()], lookup };
  }

  /**
   * Only compiled code does `x += y` in place. Another name for `x` shows the change if the function goes on to read
   * that name. If not, nothing in the run saw it, and the name keeps what Python would hold.
   */
  private reaches(write: Write, { lines, function: { lastReads } }: Activation, name: string): boolean {
    const at = this.history.ownerOf(write)?.at ?? Infinity;
    if (!this.history.trace.occurrences[at]?.event.augments) return true;
    const line = lines.find(({ start, end }) => start < at && at <= end);
    return Number(lastReads?.get(name) ?? 0) > (line?.span.endLine ?? 0);
  }

  of(binding: Binding, isSeen: WriteTest = () => true): Value {
    const { value, at } = binding;
    switch (value.kind) {
      case 'constant':
      case 'missing':
        return value;
      case 'tensor': {
        const tensor = this.history.trace.occurrences[at]?.tensor(value.key);
        return tensor ? this.tensor(tensor, at, isSeen) : UNLINKED;
      }
      case 'weight':
        return this.weight(value.name());
      case 'array':
        return { kind: 'tensor', read: value.read };
      case 'label':
        return this.object(value.text, () => new Map(), at);
      case 'object': {
        const weights = () => value.weights?.()?.map((weight) => ({ ...weight, value: this.weight(weight.name) }));
        return standingFor(value, { ...this.object(value.className, value.attributes, -1), weights });
      }
      case 'mapping':
        return this.object('dict', () => value.entries, at, isSeen);
      case 'sequence': {
        const items = itemsOf(binding)?.map((item) => this.of(item, isSeen));
        if (!items) return missing('its earlier items are not known');
        return { kind: 'sequence', type: value.type, items, fields: value.fields };
      }
    }
  }

  private object(label: string, members: () => Variables, at: number, isSeen?: WriteTest): ObjectValue {
    const member = (name: string): Value | undefined => {
      const value = members().get(name);
      return value && this.of({ value, at }, isSeen);
    };
    return { kind: 'object', label, names: () => [...members().keys()], member };
  }

  private weight(name: string): Value {
    for (const [runIndex, { graph }] of this.call.runs.entries()) {
      const [node, other] = weightsByName(graph.nodes).get(name) ?? [];
      if (other) return missing('several weights have its name');
      if (node) return this.tensor({ runIndex, port: { node, slot: 0 } }, -1);
    }
    return UNREAD;
  }

  /** `since` is when the variable was given the tensor. */
  private tensor(tensor: TracedTensor, since: number, isSeen?: WriteTest): Value {
    const { runIndex, port, copier } = tensor;
    const run = this.call.runs[runIndex];
    if (!run) return UNLINKED;
    const read = () => this.afterWrites(run, tensor, since, isSeen) ?? (copier && run.operand(copier, 0));
    return portValue(run, port, undefined, read);
  }

  /** What the tensor holds now, if an operator has overwritten its memory since. */
  private afterWrites(run: GraphRun, tensor: TracedTensor, since: number, isSeen?: WriteTest): Reading | undefined {
    const { port, memory = port } = tensor;
    const timeOf = (write: Write): number => this.history.ownerOf(write)?.at ?? Infinity;
    const writes = this.writesTo(run, tensor, memory).filter(
      (write) => memory.node.kind === 'weight' || isSeen?.(write) !== false,
    );
    const last = writes.findLast((write) => timeOf(write) > since && timeOf(write) <= this.now);
    if (!last) return undefined;
    const runOf = ({ runIndex }: Write): GraphRun => this.call.runs[runIndex] ?? run;
    if (port.node.kind === 'weight') {
      const next = writes.find((write) => timeOf(write) > this.now);
      return next ? runOf(next).operand(next.node, next.position) : run.updated(port.node);
    }
    const target = last.node.operands[last.position];
    const isWhole = runOf(last) === run && isSame(target, port) && last.position === 0;
    return isWhole ? run.output({ node: last.node, slot: 0 }) : CHANGED_IN_PLACE;
  }

  /** Control flow hands memory to another graph without saying which, so a write there may be to any that was handed on. */
  private writesTo(run: GraphRun, { runIndex }: TracedTensor, memory: Port): readonly Write[] {
    const writes = writesByMemory(this.history.trace);
    const { node } = memory;
    if (node.kind === 'weight') return writes.get(node.name) ?? [];
    const isHandedOn = node.type === 'Parameter' || run.graph.results.some((result) => isSame(result, memory));
    return [...(writes.get(node) ?? []), ...(writes.get('') ?? [])].filter((write) =>
      write.runIndex === runIndex
        ? isSame(write.memory, memory)
        : isHandedOn && write.memory.node.kind === 'carried' && mayBeAlike(typeOf(write.memory), typeOf(memory)),
    );
  }
}
