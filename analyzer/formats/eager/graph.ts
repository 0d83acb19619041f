/** Decodes the graph of a stretch of eager code. What is malformed throws. */
import { ensure } from '../../common/collections';
import type { Dialect } from '../../run/dialect';
import {
  type EagerFacts,
  type Graph,
  isOperator,
  type LayerCall,
  type Literal,
  PASSES,
  portKey,
} from '../../run/graph';
import type { TensorType } from '../../run/graph';
import type { TracedObject } from '../../run/trace';
import { BYTES_PER_ELEMENT, type DType } from '../../tensor/types';
import { PlainNode, type PlainPort } from '../common/plain-node';
import { type Fields, fieldsOf, listOf, textOf } from '../trace/values';

const KINDS = ['kernel', 'weight', 'input', 'constant'] as const;
/** They pass on their first operand's elements in the same order. */
const VIEWS =
  /^_?(unsafe_)?(reshape|view(_?as)?|flatten|(un)?squeeze|expand_?dims|clone|contiguous|identity|readvariableop|stop_?gradient)$/i;

interface Layer extends LayerCall {
  readonly nodes: PlainNode[];
  readonly object: unknown;
  readonly parent?: Layer;
}

export interface EagerGraph extends Graph {
  readonly nodes: readonly PlainNode[];
  readonly eager: Omit<EagerFacts, 'layers'> & { readonly layers: readonly Layer[] };
}

function itemAt<T>(items: readonly T[], index: unknown): T {
  const item = typeof index === 'number' ? items[index] : undefined;
  if (item === undefined) throw new Error('it names something that it does not hold');
  return item;
}

function typeIn(value: unknown): TensorType {
  const [name, sizes] = listOf(value);
  const shape = listOf(sizes).map(Number);
  if (!shape.every((size) => Number.isSafeInteger(size) && size >= 0)) throw new Error('a shape is malformed');
  return { dtype: Object.hasOwn(BYTES_PER_ELEMENT, textOf(name)) ? (name as DType) : undefined, shape };
}

function literalIn(value: unknown): Literal {
  if (Array.isArray(value)) return value.map(literalIn);
  if (!(value instanceof Object)) return (value ?? null) as Literal;
  return Number(textOf(fieldsOf(value).float).replace('inf', 'Infinity'));
}

class GraphReader {
  readonly nodes: PlainNode[] = [];
  readonly layers: Layer[] = [];
  private readonly counts = new Map<string, { count: number }>();

  constructor(
    fields: Fields,
    private readonly objectOf: (id: unknown) => TracedObject | undefined,
  ) {
    const records = listOf(fields.nodes).map(fieldsOf);
    for (const record of records) this.nodes.push(this.nodeIn(record));
    for (const { object, parent, isOptimizer, inputs, outputs = [] } of listOf(fields.layers).map(fieldsOf)) {
      const around = parent === null ? undefined : itemAt(this.layers, parent);
      const ports = { inputs: this.portsIn(inputs), outputs: this.portsIn(outputs) };
      this.layers.push({ object, parent: around, isOptimizer: isOptimizer === true, ...ports, nodes: [] });
    }
    for (const node of this.nodes) this.place(node, records[node.index]?.layer);
  }

  readonly portIn = (value: unknown): PlainPort => {
    const [index, slot] = listOf(value);
    if (!Number.isInteger(slot) || Number(slot) < 0) throw new Error('a slot is malformed');
    return { node: itemAt(this.nodes, index), slot: Number(slot) };
  };

  portsIn(value: unknown): PlainPort[] {
    return listOf(value).map(this.portIn);
  }

  pairsIn(value: unknown): [PlainPort, PlainPort][] {
    return listOf(value)
      .map(listOf)
      .map(([first, second]) => [this.portIn(first), this.portIn(second)]);
  }

  private nodeIn(record: Fields): PlainNode {
    const { name = '', results, operands = [], overwrites = [], attributes = {}, differentiates = [], at } = record;
    const kind = itemAt(KINDS, KINDS.indexOf(record.kind as never));
    const type = textOf(record.type ?? (kind === 'constant' ? 'Constant' : 'Parameter'));
    const node = new PlainNode(VIEWS.test(type) ? 'view' : kind, textOf(name), type);
    node.index = this.nodes.length;
    node.pass = PASSES.find((pass) => pass === record.pass) ?? 'forward';
    node.outputs = 'literal' in record ? [{}] : listOf(results).map(typeIn);
    if ('literal' in record) node.literal = literalIn(record.literal);
    if (typeof record.position === 'number') node.position = record.position;
    node.operands = this.portsIn(operands);
    node.overwrites = listOf(overwrites).map((position) => node.operands.indexOf(itemAt(node.operands, position)));
    node.attributes = Object.fromEntries(
      Object.entries(fieldsOf(attributes)).map(([key, one]) => [key, literalIn(one)]),
    );
    for (const source of new Set(node.inputs)) source.consumers.push(node);
    if (node.pass === 'backward') {
      node.differentiates = listOf(differentiates).map((index) => itemAt(this.nodes, index));
      node.gradientOf = node.differentiates[0]?.type;
      node.findStack = () => node.differentiates?.[0]?.stacks[0];
    } else if (at) {
      const [file, line] = listOf(at);
      const stack = [{ file: textOf(file), line: Number(line), library: false }];
      node.findStack = () => stack;
    }
    return node;
  }

  /** Names the node after the layers around it, as a compiler would. */
  private place(node: PlainNode, layer: unknown): void {
    const own = layer === undefined ? undefined : itemAt(this.layers, layer);
    own?.nodes.push(node);
    node.scope = own ? this.scopeOf(own) : (node.differentiates?.[0]?.scope ?? []);
    const kind = isOperator(node) ? `${node.type}-op` : node.kind === 'input' ? 'input_' : 'constant_';
    const stem = [node.pass === 'backward' ? 'Gradients' : 'Eager', ...node.scope.map(({ name }) => name), kind].join(
      '/',
    );
    node.name ||= `${isOperator(node) ? stem : kind}${ensure(this.counts, kind, () => ({ count: 0 })).count++}`;
  }

  private scopeOf({ parent, object }: Layer): PlainNode['scope'] {
    const { path = '', className = 'layer' } = this.objectOf(object) ?? {};
    return [...(parent ? this.scopeOf(parent) : []), { name: path.split(/[./]/).at(-1) || className, className }];
  }
}

/**
 * Python may do anything with a value that no operator goes on with, so those are results. Asking whether a value is
 * finite is not going on with it. Of the gradients, only those of weights are.
 */
export function eagerGraph(
  id: number,
  fields: Fields,
  dialect: Dialect,
  objectOf: (id: unknown) => TracedObject | undefined,
): EagerGraph {
  const reader = new GraphReader(fields, objectOf);
  const { nodes, layers } = reader;
  const [losses, gradients, replaced] = [
    reader.portsIn(fields.roots),
    ...[fields.gradients, fields.replaced].map((one) => reader.pairsIn(one)),
  ];
  const byPort = new Map(gradients!.map(([port, gradient]) => [portKey(port), gradient]));
  const taken = new Set([...losses, ...reader.portsIn(fields.handedOn), ...replaced!.flat()].map(({ node }) => node));
  const ofWeights = new Set(
    gradients!.flatMap(([{ node }, gradient]) => (node.kind === 'weight' ? gradient.node : [])),
  );
  const isLeft = (node: PlainNode): boolean =>
    isOperator(node) &&
    node.outputs.length > 0 &&
    !taken.has(node) &&
    (node.pass !== 'backward' || ofWeights.has(node)) &&
    node.overwrites.length === 0 &&
    node.consumers.every(
      (user) => (user.pass === 'backward' && node.pass === 'forward') || dialect.arithmetic(user).formula === 'test',
    );
  const results = [...losses, ...nodes.filter(isLeft).map((node) => ({ node, slot: 0 }))];
  const eager = { layers, losses, replaced: replaced!, gradientOf: (port: PlainPort) => byPort.get(portKey(port)) };
  return { id, name: 'eager', nodes, results, isEager: true, eager };
}
