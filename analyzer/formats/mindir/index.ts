/** Reads the graphs of a `.mindir` file, by putting each in the terms of a dump's graph. */
import type { Graph, Literal, TensorType } from '../../run/graph';
import { buildGraph } from '../mindspore/graph/build';
import { withoutMarks } from '../mindspore/graph/names';
import type { DumpNode } from '../mindspore/graph/node';
import type { NamedRecord, NodeRecord, TypeRecord, ValueRecord } from '../mindspore/graph/proto';
import { StackParser } from '../mindspore/graph/stacks';
import { decodeModel, isMonad, isSequence, literalOf, resultTypes } from './proto';
import type { Attribute, FunctionRecord, ModelRecord } from './proto';

/** A dump's codes for a tuple, a monad and a whole number. */
const [TUPLE, MONAD, INTEGER] = [31, 43, 5];

/** What a dump's records cannot carry, and is put on a node once it is built. */
interface Extra {
  readonly outputs?: TensorType[];
  readonly literal?: Literal;
  readonly attributes?: readonly Attribute[];
}

/** The builder needs to know only which values are tuples or monads. */
function structureOf(type: Attribute | undefined): TypeRecord {
  if (isMonad(type)) return { code: MONAD };
  return isSequence(type) ? { code: TUPLE, sequence: { elements: type?.elements?.map(() => ({})) } } : {};
}

/** The builder needs to know only which constants are monads, and the positions that pick from tuples. */
function constantOf(value: Attribute): ValueRecord | undefined {
  if (isMonad(value)) return { code: MONAD };
  return value.integer === undefined ? undefined : { code: INTEGER, signed: value.integer };
}

/** The main graph comes first. Throws an error whose message is the cause. */
export function mindirGraphs(bytes: Uint8Array): Graph[] {
  const model = decodeModel(bytes);
  const records = [model.graph, ...(model.functions ?? [])];
  const reader = new FunctionReader(model, records);
  return records.map((record, id) => reader.read(record, id));
}

class FunctionReader {
  private readonly primitives;
  private readonly functions;
  private readonly weights;
  /** A constant is written once, in the first function that uses it. */
  private readonly constants = new Map<string, Attribute>();

  constructor(model: ModelRecord, records: readonly FunctionRecord[]) {
    this.primitives = new Map(model.primitives?.map((primitive) => [primitive.name, primitive]));
    this.functions = new Set(records.map(({ name }) => name));
    this.weights = new Map(records.flatMap(({ weights = [] }) => weights.map((weight) => [weight.name, weight])));
    for (const { operator, outputs = [], attributes = [] } of records.flatMap(({ nodes = [] }) => nodes)) {
      if (operator === 'Constant') this.constants.set(outputs[0] ?? '', attributes[0] ?? {});
    }
  }

  read(record: FunctionRecord, id: number): Graph {
    const parameters: [{ name: string; type: TypeRecord }, Extra][] = [];
    const constants: [NamedRecord, Extra][] = [];
    const nodes: [NodeRecord, Extra][] = [];
    const defined = new Set<string>();
    const addParameter = (name: string, type: Attribute | undefined): void => {
      defined.add(name);
      parameters.push([{ name, type: structureOf(type) }, { outputs: resultTypes(type) }]);
    };
    /** A function may use constants, functions, weights and values of the functions around it without declaring them. */
    const use = (name: string): { name: string } => {
      if (defined.has(name)) return { name };
      const constant = this.functions.has(name) ? { text: name } : this.constants.get(name);
      const weight = this.weights.get(name);
      if (constant) {
        const extra = { literal: literalOf(constant), outputs: resultTypes(constant).slice(0, 1) };
        constants.push([{ key: name, value: constantOf(constant) }, extra]);
      } else {
        addParameter(name, weight && { tensors: [weight] });
      }
      defined.add(name);
      return { name };
    };

    for (const { name = '', tensors, type } of record.inputs ?? []) addParameter(name, type ?? { tensors });
    for (const { operator = '', inputs = [], outputs = [], attributes = [], fullName = '' } of record.nodes ?? []) {
      if (operator === 'Constant') continue;
      const callee = operator.replace(/^REF::/, '');
      const primitive = callee === operator ? { operator, attributes } : this.primitives.get(callee);
      const type = attributes.find(({ name }) => name === 'shape');
      const slash = fullName.lastIndexOf('/');
      const node: NodeRecord = {
        name: outputs[0],
        operator: primitive?.operator,
        inputs: (primitive ? inputs : [callee, ...inputs]).map(use),
        type: structureOf(type),
        ...(slash > 0 && { fullName, scope: fullName.slice(0, slash) }),
      };
      defined.add(outputs[0] ?? '');
      nodes.push([node, { outputs: resultTypes(type), attributes: primitive?.attributes }]);
    }
    const outputs = record.outputs?.map(({ name = '' }) => use(name));

    const first = <T>(pairs: readonly [T, Extra][]): T[] => pairs.map(([own]) => own);
    const graph = buildGraph(
      id,
      { name: record.name, parameters: first(parameters), constants: first(constants), nodes: first(nodes), outputs },
      new StackParser(),
      (parameter) => this.classify(parameter, id),
    );
    [...parameters, ...constants, ...nodes].forEach(([, extra], index) => complete(graph.nodes[index]!, extra));
    return graph;
  }

  /** Also takes the function's name off the front of the parameter's. */
  private classify(parameter: DumpNode, id: number): 'weight' | 'input' | 'carried' {
    const isWeight = this.weights.has(parameter.name);
    parameter.name = withoutMarks(parameter.name.slice(parameter.name.indexOf(':') + 1));
    return isWeight ? 'weight' : id === 0 ? 'input' : 'carried';
  }
}

function complete(node: DumpNode, { outputs, literal, attributes }: Extra): void {
  if (outputs?.length) node.outputs = outputs;
  node.literal = literal;
  if (!attributes) return;
  const entries = () =>
    attributes.flatMap((attribute) => {
      const value = literalOf(attribute);
      return value === undefined ? [] : [[attribute.name ?? '', value] as const];
    });
  Object.defineProperty(node, 'attributes', { get: () => Object.fromEntries(entries()) });
}
