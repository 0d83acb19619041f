/** The tensors of a step that can be watched, and which of them a watchpoint selects. */
import { groupBy, once } from '../common/collections';
import { type GraphNode, isOperator, PASSES, type Port } from '../run/graph';
import { arithmeticOf, type CompiledCall, type GraphRun, type Launch, type Rank, type Step } from '../run/run';
import { originOf, portValue } from '../source/port-value';
import { isFloat } from '../tensor/dtype';
import { knownFacts } from '../tensor/summary';
import { missing, type Reading, type Shape } from '../tensor/types';
import type { Value } from '../tensor/value';
import { type Condition, thresholdsOf } from './conditions';
import { compareKeys } from './order';
import { STUCK_ACTIVATIONS, type Target } from './presets';
import type { Watchpoint } from './watchpoint';

/** An operator's result, an input of a call, a constant that it returns, or a weight as the call leaves it. */
export interface Subject {
  readonly run: GraphRun;
  readonly port: Port;
  /** The operator at which a hit shows: the one that made or last updated the value, or else its first reader. */
  readonly operator: GraphNode;
  current(): Reading;
  /** For a weight that the call updates, the value before. Otherwise the value in the previous run of the same code. */
  previous(): Reading;
}

export const readingOf = (value: Value | undefined): Reading =>
  value?.kind === 'tensor' ? value.read() : value?.kind === 'missing' ? value : missing('it is not a tensor');

function previousValue(run: GraphRun, port: Port): Value | undefined {
  const value = portValue(run, port);
  return value.kind === 'tensor' ? value.previous?.() : undefined;
}

const writes = (operator: GraphNode, weight: GraphNode): boolean =>
  operator.overwrites.some((position) => operator.operands[position]?.node === weight);

const writersOf = (weight: GraphNode): GraphNode[] => weight.consumers.filter((node) => writes(node, weight));

const resultSubject = (run: GraphRun, port: Port, operator: GraphNode): Subject => ({
  run,
  port,
  operator,
  current: once(() => run.output(port)),
  previous: once(() => readingOf(previousValue(run, port))),
});

function weightSubject(run: GraphRun, node: GraphNode, operator: GraphNode): Subject {
  const port = { node, slot: 0 };
  const previous = (): Reading => {
    if (writersOf(node).length > 0) return run.output(port);
    const value = previousValue(run, port);
    return (value && originOf(value)?.run.updated(node)) ?? readingOf(value);
  };
  return { run, port, operator, current: once(() => run.updated(node)), previous: once(previous) };
}

const weightUses = new WeakMap<Step, Map<string, Launch[]>>();

/** The weight of that name in each graph run of the step that has it. */
function usesOf(step: Step, name: string): Launch[] {
  if (!weightUses.has(step)) {
    const uses = step.calls.flatMap(({ runs }) => runs).flatMap((run) => weightsOf(run).map((node) => ({ run, node })));
    weightUses.set(
      step,
      groupBy(uses, ({ node }) => node.name),
    );
  }
  return weightUses.get(step)!.get(name) ?? [];
}

/** A weight as the step's first reader found it. */
export function initialSubject({ run, port }: Subject): Subject {
  const uses = usesOf(run.call.step, port.node.name);
  const isInitializer = (use: (typeof uses)[number]) =>
    use.run.graph.isEager && writersOf(use.node).length === use.node.consumers.length;
  const first = uses.find((use) => !isInitializer(use)) ?? { run, node: port.node };
  return resultSubject(first.run, { node: first.node, slot: 0 }, first.node.consumers[0]!);
}

const weightsOf = ({ graph }: GraphRun): GraphNode[] =>
  graph.nodes.filter((node) => node.kind === 'weight' && node.consumers.length > 0);

/** The operator's results. */
export const resultsOf = ({ run, node }: Launch): Subject[] =>
  node.outputs.map((_, slot) => resultSubject(run, { node, slot }, node));

/** Each weight once: in the last graph run that updates it, or else in the first that reads it. */
export function weightsIn(step: Step): Subject[] {
  const found = new Map<string, Subject>();
  for (const run of step.calls.flatMap(({ runs }) => runs)) {
    for (const node of weightsOf(run)) {
      const writer = writersOf(node).at(-1);
      if (writer || !found.has(node.name)) found.set(node.name, weightSubject(run, node, writer ?? node.consumers[0]!));
    }
  }
  return [...found.values()];
}

const subjectsOfCall = ({ runs }: CompiledCall): Subject[] =>
  runs.flatMap((run) =>
    run.graph.nodes.flatMap((node) => {
      const [reader] = node.consumers;
      const isReturned = () => run.graph.results.some((port) => port.node === node);
      if (node.kind === 'input' && (reader || isReturned()))
        return resultSubject(run, { node, slot: 0 }, reader ?? node);
      const isFolded = node.kind === 'constant' && node.literal === undefined && run === runs.at(-1) && isReturned();
      if (isFolded) return resultSubject(run, { node, slot: 0 }, node);
      return isOperator(node) ? resultsOf({ run, node }) : [];
    }),
  );

export const subjectsIn = (step: Step): Subject[] => [...step.calls.flatMap(subjectsOfCall), ...weightsIn(step)];

/** Orders the subjects of one step by call, then pass, then data flow. */
export function compareSubjects(a: Subject, b: Subject): number {
  const place = ({ run, operator, port }: Subject): number[] => [
    run.call.step.calls.indexOf(run.call),
    PASSES.indexOf(operator.pass),
    run.call.runs.indexOf(run),
    operator.index,
    port.node === operator ? 0 : writes(operator, port.node) ? 1 : -1,
  ];
  return compareKeys(place(a), place(b));
}

const modelWeights = new WeakMap<Rank, Set<string>>();

/** The forward pass reads a model's weights, unlike moments. What it alone updates is a running mean or a metric. */
function isModelWeight(rank: Rank, weight: GraphNode): boolean {
  if (!modelWeights.has(rank)) {
    const weights = rank.graphs().flatMap(({ nodes }) => nodes.filter(({ kind }) => kind === 'weight'));
    const eager = new Set(rank.graphs().flatMap(({ isEager, nodes }) => (isEager ? nodes : [])));
    const isRead = (node: GraphNode) => node.consumers.some((user) => user.pass === 'forward' && !writes(user, node));
    const isModel = (namesakes: GraphNode[]): boolean => {
      // Eager code gives a weight its first value.
      const writers = namesakes.flatMap(writersOf).filter((writer) => !eager.has(writer));
      return namesakes.some(isRead) && (writers.length === 0 || writers.some(({ pass }) => pass !== 'forward'));
    };
    const named = [...groupBy(weights, ({ name }) => name)];
    modelWeights.set(rank, new Set(named.flatMap(([name, namesakes]) => (isModel(namesakes) ? name : []))));
  }
  return modelWeights.get(rank)!.has(weight.name);
}

function isTarget(target: Target, { run, port: { node, slot } }: Subject): boolean {
  if (target === 'tensor') return true;
  if (!isFloat(node.outputs[slot]?.dtype ?? 'float32')) return false;
  if (target === 'weight') return node.kind === 'weight' && isModelWeight(run.call.step.rank, node);
  if (target === 'gradient') return isOperator(node) && node.pass === 'backward';
  return node.pass === 'forward' && slot === 0 && arithmeticOf({ run, node }).activation !== undefined;
}

function isOfWeight({ run, port }: Subject): boolean {
  const { node } = port;
  if (node.kind === 'weight') return isModelWeight(run.call.step.rank, node);
  const isPort = (other: Port) => other.node === node && other.slot === port.slot;
  const isUpdate = (user: GraphNode) => user.pass === 'optimizer' && user.operands.some(isPort);
  // The sub-graphs of control flow return partial gradients, which are zero for a branch that was not taken.
  const isReturned = run.call.runs.length === 1 && run.graph.results.some(isPort);
  return node.pass === 'backward' && (isReturned || node.consumers.some(isUpdate));
}

/** By the graph, or else by the value. A tensor whose shape is recorded nowhere is not ruled out. */
function shapeOf(subject: Subject): Shape | undefined {
  const declared = subject.port.node.outputs[subject.port.slot]?.shape;
  if (declared) return declared;
  const reading = subject.current();
  return reading.kind === 'missing' ? undefined : knownFacts(reading).shape;
}

const isVector = (shape?: Shape): boolean => shape !== undefined && shape.filter((size) => size !== 1).length < 2;

/** A weight that is cut into its rows before it is used, as a GRU's two biases are. */
function isStackOfVectors({ run, port }: Subject): boolean {
  if (port.node.kind !== 'weight') return false;
  const cuts = ({ outputs }: GraphNode) => outputs.length > 1 && outputs.every(({ shape }) => isVector(shape));
  return usesOf(run.call.step, port.node.name).some((use) =>
    use.node.consumers
      .flatMap((one) => (one.kind === 'view' ? one.consumers : one))
      .some((node) => cuts(node) && arithmeticOf({ run: use.run, node }).spread === 'copies'),
  );
}

function passes(filter: Watchpoint['filter'], subject: Subject): boolean {
  const { node } = subject.port;
  return (
    (filter.node === undefined || node.name.includes(filter.node)) &&
    (filter.regex?.test(node.name) ?? true) &&
    (filter.op === undefined || node.type.toLowerCase() === filter.op.toLowerCase()) &&
    (filter.pass === undefined || subject.operator.pass === filter.pass) &&
    (!filter.weights || isOfWeight(subject)) &&
    (filter.minDims === undefined || (shapeOf(subject)?.length ?? Infinity) >= filter.minDims) &&
    (!filter.matrices || (!isVector(shapeOf(subject)) && !isStackOfVectors(subject)))
  );
}

/** The condition that the watchpoint puts on the subject, or undefined if it does not watch it. */
export function conditionOn({ preset, condition, filter }: Watchpoint, subject: Subject): Condition | undefined {
  const { node } = subject.port;
  if (!isTarget(preset.target, subject) || !passes(filter, subject)) return undefined;
  if (condition.name === 'OperatorOverflow') return node.kind === 'kernel' ? condition : undefined;
  if (condition.name === 'TensorInitialization') return subject.run.call.step.number === 0 ? condition : undefined;
  if (preset.target !== 'activation' || thresholdsOf(condition).length > 0) return condition;
  const parameters = STUCK_ACTIVATIONS.get(arithmeticOf({ run: subject.run, node }).activation);
  return parameters && { ...condition, parameters };
}
