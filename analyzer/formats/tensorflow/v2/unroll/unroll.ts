/**
 * Lays one call out as a single graph: the branches that it took, each turn of its loops, and the functions that it
 * called, all in the order in which Python would have run them, and joined by true edges.
 */
import { ensure } from '../../../../common/collections';
import type { PlainNode, PlainPort } from '../../../common/plain-node';
import { tensorsOf } from '../../../../run/trace';
import { kindOf, variablesTaken } from '../../graph/operators';
import { type Binder, capturedFrom, layOutBranch, layOutLoop, type Surroundings } from './control-flow';
import { BRANCH, type GraphDefinition, isMadeBy, LOOP, type OpDefinition } from '../files/definitions';
import { Draft } from './draft';
import type { FileSetReader } from '../files/file-set-reader';
import { graphOfKey, type Happening } from '../events/graph-events';
import { type Held, portsOf } from './held';
import { NestedCalls } from './nested-calls';
import { PendingTraces } from './pending-traces';
import type { ScheduledCall } from '../schedule';

const DEEPEST_NESTING = 100;
const PASSES_ON = /^Identity(N)?$/;
const LIST_MAKER = /^(EmptyTensorList|TensorList(Reserve|FromTensor|SetItem|PushBack|Scatter\w*|Resize|Split))$/;
/** The operand that holds what goes into the list. */
const LISTED = /FromTensor|Scatter(V2)?$|Split/;

/** What the call around a graph knows and the graph does not. */
export interface CallFacts {
  numberIn(draft: Draft, port: PlainPort): number | undefined;
  /** The name of the variable that a placeholder of the outermost graph stands for. */
  weightName(node: PlainNode, fallback: string): string;
}

export interface Unrolled {
  readonly draft: Draft;
  readonly results: readonly PlainPort[];
  /** The nodes for the call's own inputs, in order. */
  readonly inputs: readonly PlainNode[];
  /** The events of a recording's trace, as the call came to them. */
  readonly happenings: readonly Happening[];
}

/** How the names of a graph's operators are told from those in its other runs. */
interface Naming {
  readonly prefix: string;
  readonly suffix: string;
  readonly turn?: number;
}

export const isCapture = (op: OpDefinition): boolean => isMadeBy(op, '_create_placeholder_helper');

export function unroll(
  reader: FileSetReader,
  call: ScheduledCall,
  facts: (inputs: readonly PlainNode[]) => CallFacts,
): Unrolled {
  const inputs: PlainNode[] = [];
  const unroller = new Unroller(reader, call, facts(inputs));
  const { draft } = unroller;
  const isGradient = call.graph.name.startsWith('__backward_');
  const bind: Binder = (op) => {
    const kind = isCapture(op) && !isGradient ? 'constant' : 'input';
    const node = draft.add(kind, op.name, kind === 'input' ? 'Parameter' : 'Constant');
    const noted = reader.notes.attributesOf(call.graph.id, op.name)?.['argument'];
    if (kind === 'input') node.variable = typeof noted === 'string' ? noted : op.name;
    inputs.push(node);
    return { node, slot: 0 };
  };
  const results = unroller.layOut(call.graph, bind, { prefix: '', suffix: '' }, []);
  return { draft, inputs, results: results.flatMap(portsOf), happenings: unroller.happenings };
}

class Unroller {
  readonly draft: Draft;
  readonly happenings: Happening[] = [];
  /** The values of the latest run of each graph, by its id. */
  private readonly latest = new Map<string, ReadonlyMap<string, Held>>();
  private readonly pending: PendingTraces;
  private readonly callCounts = new Map<string, number>();
  /** The variables and constants that nested functions capture, which are the same in each call. */
  private readonly weights = new Map<OpDefinition, PlainPort>();
  /** What a loop kept for its gradient, by the name of the operator that made it. */
  private readonly kept = new Map<string, PlainPort[]>();

  constructor(
    private readonly reader: FileSetReader,
    call: ScheduledCall,
    private readonly facts: CallFacts,
  ) {
    this.draft = new Draft(reader);
    this.pending = new PendingTraces(reader, call);
  }

  layOut(
    graph: GraphDefinition,
    bind: Binder,
    naming: Naming,
    outer: readonly GraphDefinition[],
    outputs?: readonly string[],
  ): Held[] {
    if (outer.length > DEEPEST_NESTING) throw new Error(`its graphs are nested more than ${DEEPEST_NESTING} deep`);
    const { draft, pending } = this;
    const open = [...outer, graph];
    const values = new Map<string, Held>();
    this.latest.set(graph.id, values);
    const calls = this.reader.notes.hasCalls
      ? undefined
      : new NestedCalls(graph, pending, open, (callee) => this.layOutCall(callee, naming, open));
    const nameOf = (name: string): string => naming.prefix + name + naming.suffix;
    const valueOf = (input: string): Held =>
      ensure(values, input, () => {
        const [, name = input, slot] = /^(.*):(\d+)$/.exec(input) ?? [];
        return calls?.resultsOf(name)?.[Number(slot)] ?? draft.carried(nameOf(input));
      });
    const around: Surroundings = {
      draft,
      pending,
      limit: pending.runAfterNext(graph),
      valueOf,
      numberIn: (held) => (held && 'node' in held ? this.facts.numberIn(draft, held) : undefined),
      layOut: (part, inner, turn) =>
        this.layOut(part, inner, { ...naming, turn, suffix: naming.suffix + (turn ? `#${turn}` : '') }, open),
    };
    const results: Held[] = [];
    let placeholders = 0;
    this.pass(graph, undefined);
    for (const op of graph.ops.values()) {
      const callee = this.reader.calleeOf(op);
      const next = op.type === 'Placeholder' ? undefined : pending.nextOf(op);
      if (next !== undefined) calls?.before(next);
      let made: readonly Held[];
      if (op.type === 'Placeholder') made = [this.placeholder(op, bind(op, placeholders++), nameOf(op.name))];
      else if (callee) {
        const given = new Map(callee.inputs.map((name, position) => [name, op.inputs[position]]));
        const bindInput: Binder = ({ name }) => (given.get(name) === undefined ? undefined : valueOf(given.get(name)!));
        made = this.layOut(callee.graph, bindInput, this.namingOf(callee.graph, naming), open, callee.outputs);
      } else if (LOOP.test(op.type)) made = layOutLoop(op, around);
      else if (BRANCH.test(op.type)) made = layOutBranch(op, around);
      else made = this.operator(op, op.inputs.map(valueOf), nameOf(op.name), naming.turn);
      made.forEach((held, slot) => values.set(`${op.name}:${slot}`, held));
      if (op.type === 'Identity' && isMadeBy(op, 'mark_as_return')) results.push(...made);
      this.pass(graph, op.name);
    }
    if (outer.length === 0) calls?.finish();
    return outputs?.map(valueOf) ?? results;
  }

  /** Notes the events that happened once Python had made an operator, or before it made any. */
  private pass(graph: GraphDefinition, op: string | undefined): void {
    for (const placed of this.reader.events.after(graph, op)) {
      const graphs = tensorsOf(placed.event).map(([key]) => graphOfKey(key));
      const values = new Map(graphs.map((id) => [id, this.latest.get(id)]));
      this.happenings.push({ ...placed, values, nodesBefore: this.draft.nodes.length });
    }
  }

  private namingOf(callee: GraphDefinition, { prefix }: Naming): Naming {
    const name = prefix + callee.name;
    const count = this.callCounts.get(name) ?? 0;
    this.callCounts.set(name, count + 1);
    return { prefix: `${name}${count ? `_${count}` : ''}/`, suffix: '' };
  }

  /** For a dump that has no record of the call. */
  private layOutCall(callee: GraphDefinition, around: Naming, open: readonly GraphDefinition[]): Held[] {
    const naming = this.namingOf(callee, around);
    const bind: Binder = (op) => {
      const known = this.weights.get(op);
      if (known?.node.kind === 'weight') return known;
      const port = this.draft.carried(naming.prefix + op.name);
      if (isCapture(op)) this.weights.set(op, port);
      else port.node.variable = op.name;
      return port;
    };
    return this.layOut(callee, bind, naming, open);
  }

  /** Inside loops and branches a placeholder is traced, which gives a value even to an argument of the call. */
  private placeholder(op: OpDefinition, bound: Held | undefined, name: string): Held {
    const [trace] = this.pending.take(op);
    const held = bound ?? (trace === undefined && op.name.endsWith('/accumulator') ? [] : this.draft.carried(name));
    if ('node' in held) this.draft.trace(held, trace);
    return held;
  }

  private operator(op: OpDefinition, given: readonly Held[], name: string, turn?: number): readonly Held[] {
    const { type, inputs } = op;
    const traces = this.pending.take(op);
    if (type === 'NoOp' || PASSES_ON.test(type)) return given;
    if (LIST_MAKER.test(type)) return [this.list(op, given)];
    let operands = given.flatMap(portsOf);
    if (type === 'TensorListPopBack') {
      const source = capturedFrom(inputs[0]?.replace(/:0$/, '') ?? '', [...this.kept.keys()]);
      const popped = source === undefined ? undefined : this.kept.get(source)?.pop();
      if (popped) return [[], popped];
    }
    const isItem = type === 'TensorListGetItem' && turn !== undefined && isMadeBy(op, '_known_len_tf_for_stmt');
    if (isItem) operands = operands.slice(0, 1);
    for (const { node } of operands.slice(0, variablesTaken(type))) this.makeWeight(node);
    const node = this.draft.add(type === 'OptionalGetValue' ? 'carried' : kindOf(type), name, type, operands);
    this.draft.describe(node, op);
    if (isItem) node.attributes = { index: turn };
    const ports = node.outputs.map((_, slot) => ({ node, slot }));
    for (const port of ports) this.draft.trace(port, traces[port.slot]);
    this.draft.inferType(node);
    return ports;
  }

  private list({ type, inputs }: OpDefinition, given: readonly Held[]): readonly PlainPort[] {
    const [first = [], second = [], third = []] = given.map(portsOf);
    if (LISTED.test(type)) return first;
    if (type === 'TensorListSetItem') return [...first, ...third];
    if (type !== 'TensorListPushBack') return /Resize|Scatter/.test(type) ? [...first, ...second] : [];
    if (inputs[0]?.endsWith('/accumulator:0'))
      ensure(this.kept, inputs[1] ?? '', (): PlainPort[] => []).push(...second);
    return [...first, ...second];
  }

  /** Only its use shows that a placeholder is a variable. */
  private makeWeight(node: PlainNode): void {
    if (node.kind === 'weight' || (node.type !== 'Parameter' && node.type !== 'Constant')) return;
    node.kind = 'weight';
    node.type = 'Parameter';
    node.name = this.facts.weightName(node, node.name.replace(/(\/ReadVariableOp(_\d+)?)?\/resource$/, ''));
    this.draft.signature.push(node.name);
  }
}
