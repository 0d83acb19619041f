/** Turns a decoded `.pb` into the neutral graph. */
import { ensure } from '../../../common/collections';
import { isOperator, typeOf } from '../../../run/graph';
import { parseParameterName, parseScope, withoutMarks } from './names';
import { DumpNode, type DumpGraph, type DumpPort } from './node';
import {
  changesNothing,
  isStrided,
  kindOf,
  MARK_ATTRIBUTE,
  MARK_TYPE,
  overwrittenOperands,
  PACKS_TUPLE,
  PASSES_FIRST,
  PICKS_ELEMENT,
} from './operators';
import { assignPasses } from './passes';
import { isMonad, isSequence, literalOf, resultTypes, tensorOf } from './proto';
import type { GraphRecord, NamedRecord, NodeRecord, TypeRecord } from './proto';
import type { StackParser } from './stacks';

/** What a node stands for once bookkeeping is followed through: a port or a tuple. A monad stands for nothing. */
type Meaning = DumpPort | readonly Meaning[];

const NOTHING: Meaning = [];
const MAX_TUPLE_ELEMENTS = 1_000_000;

/** Says what a parameter is. Its edges are complete when it is asked. */
export type ParameterClassifier = (parameter: DumpNode, loaded: boolean) => 'weight' | 'input' | 'carried';

function flatten(meanings: readonly Meaning[]): DumpPort[] {
  const ports: DumpPort[] = [];
  const pending = meanings.toReversed();
  for (let visited = 0, next = pending.pop(); next; next = pending.pop()) {
    if (++visited > MAX_TUPLE_ELEMENTS) throw new Error(`a tuple in it has over ${MAX_TUPLE_ELEMENTS} elements`);
    if ('node' in next) ports.push(next);
    else for (const element of next.toReversed()) pending.push(element);
  }
  return ports;
}

/** The items of a parameter that was a tuple may all go by its name, so that packing them seems to repeat the whole. */
const repacksParameter = ({ inputs, outputs }: DumpNode): boolean =>
  inputs.length > 1 &&
  inputs.every((input) => input === inputs[0] && input.type === 'Parameter') &&
  [inputs[0]!.outputs, outputs].every(({ length }) => length === inputs.length);

class GraphBuilder {
  readonly nodes: DumpNode[] = [];
  /** The parameters that a Load reads. */
  readonly loaded = new Set<DumpNode>();
  private readonly meanings: Meaning[] = [];
  private readonly byKey = new Map<string, DumpNode>();
  private readonly scopes = new Map<string, ReturnType<typeof parseScope>>();

  constructor(private readonly parser: StackParser) {}

  addParameter(name: string, type: TypeRecord | undefined): void {
    const node = new DumpNode(this.nodes.length, isMonad(type) ? 'bookkeeping' : 'input', name, 'Parameter');
    node.outputs = resultTypes(type);
    this.add(name, node, isMonad(type) ? NOTHING : this.ownResults(node, type));
  }

  addConstant({ key = '', value, fullName }: NamedRecord): void {
    // A monad is written as a value with nothing in it, and a tensor as no value at all.
    const monad = value !== undefined && (value.code === undefined || isMonad(value));
    const node = new DumpNode(this.nodes.length, monad ? 'bookkeeping' : 'constant', fullName ?? key, 'Constant');
    node.literal = value && literalOf(value);
    node.tensor = value && tensorOf(value);
    if (node.tensor) node.outputs = [{ dtype: node.tensor.dtype, shape: node.tensor.shape }];
    this.add(key, node, monad ? NOTHING : { node, slot: 0 });
  }

  /** A call of another graph leaves a record with nothing in it, which still takes up a number. */
  addNode(record: NodeRecord, number: number): void {
    const type = record.operator ?? 'Call';
    if (type === 'MakeTuple') this.addUnfolded(record);
    const name = record.fullName ?? `${record.scope ?? 'Default'}/${type}-op${number}`;
    const node = new DumpNode(this.nodes.length, kindOf(type), name, type, { record, parser: this.parser });
    const scope = record.scope ?? '';
    Object.assign(
      node,
      ensure(this.scopes, scope, () => parseScope(scope)),
    );
    node.outputs = resultTypes(record.type);
    const edges = record.inputs ?? [];
    node.inputs = edges.map((edge) => this.lookUp(edge.name));
    const taken = node.inputs.filter((_, i) => !edges[i]?.control).map((input) => this.meaningOf(input));
    if (type === MARK_TYPE) this.noteMark(node, taken);
    if (isOperator(node)) this.connect(node, taken);
    const meaning = isOperator(node) ? this.ownResults(node, record.type) : this.followThrough(node, taken);
    this.add(record.name ?? String(number), node, meaning);
  }

  /** The items of a parameter that was a tuple are declared under other names than their edges have. */
  private addUnfolded({ inputs = [], type }: NodeRecord): void {
    const types = resultTypes(type);
    for (const [position, { name = '' }] of inputs.entries()) {
      if (this.byKey.has(name) || !/^Parameter_\d+$/.test(name) || types.length !== inputs.length) continue;
      const node = new DumpNode(this.nodes.length, 'input', name, 'Parameter');
      node.outputs = [types[position]!];
      this.add(name, node, { node, slot: 0 });
    }
  }

  lookUp(key = ''): DumpNode {
    const node = this.byKey.get(key);
    if (!node) throw new Error(`it is corrupt: an edge comes from "${key}", which is not defined before it`);
    return node;
  }

  meaningOf(node: DumpNode): Meaning {
    return this.meanings[node.index] ?? NOTHING;
  }

  private add(key: string, node: DumpNode, meaning: Meaning): void {
    this.nodes.push(node);
    this.meanings.push(meaning);
    this.byKey.set(key, node);
  }

  private ownResults(node: DumpNode, type: TypeRecord | undefined): Meaning {
    if (isSequence(type) && node.outputs.length > 0) return node.outputs.map((_, slot) => ({ node, slot }));
    if (node.outputs.length === 0) node.outputs = [{}];
    return { node, slot: 0 };
  }

  private noteMark(node: DumpNode, taken: readonly Meaning[]): void {
    const attribute = node.attributes[MARK_ATTRIBUTE];
    const [event, position] = Array.isArray(attribute) ? (attribute as readonly unknown[]) : [];
    if (typeof event !== 'number' || typeof position !== 'number') return;
    node.kind = 'bookkeeping';
    node.mark = { event, position };
    node.operands = flatten(taken).slice(0, 1);
    node.operands[0]?.node.marks.push(node);
  }

  private connect(node: DumpNode, taken: readonly Meaning[]): void {
    node.operands = flatten(taken);
    const firstTuple = taken.findIndex((meaning) => !('node' in meaning));
    node.numberedOperands = firstTuple < 0 ? taken.length : firstTuple;
    node.overwrites = overwrittenOperands(node, taken.at(-1) === NOTHING);
    for (const operand of node.operands) {
      if (operand.node.consumers.at(-1) !== node) operand.node.consumers.push(node);
    }
    if (changesNothing(node)) node.kind = 'view';
    node.strided = isStrided(node);
  }

  private followThrough(node: DumpNode, taken: readonly Meaning[]): Meaning {
    const [first = NOTHING, second = NOTHING] = taken;
    if (PACKS_TUPLE.has(node.type)) return repacksParameter(node) ? first : taken;
    if (node.type === 'Load' && 'node' in first) this.loaded.add(first.node);
    if (PASSES_FIRST.has(node.type) || node.mark) return first;
    if (!PICKS_ELEMENT.has(node.type)) return NOTHING;

    const position = 'node' in second ? second.node.literal : undefined;
    // The compiler replaces a tuple of one tensor by that tensor.
    const elements = !('node' in first) ? first : typeOf(first).dtype ? [first] : [];
    const element = typeof position === 'number' ? elements.at(position) : undefined;
    if (!element) {
      // The tuple is opaque, so the element is a value of its own that only its consumers' files hold.
      node.kind = 'kernel';
      this.connect(node, taken);
      return { node, slot: 0 };
    }
    const [type] = node.outputs;
    if ('node' in element && type?.shape && !element.node.outputs[element.slot]?.shape) {
      element.node.outputs[element.slot] = type;
    }
    return element;
  }
}

/** The folder that a graph's `root_name` points to. */
export const folderOf = (record: GraphRecord, id: number): number =>
  /^\d+$/.test(record.rootName ?? '') ? Number(record.rootName) : id;

/** Throws an error whose message is the cause when the record's edges make no sense. */
export function buildGraph(
  id: number,
  record: GraphRecord,
  parser: StackParser,
  classify: ParameterClassifier,
): DumpGraph {
  const builder = new GraphBuilder(parser);
  for (const { name = '', type } of record.parameters ?? []) builder.addParameter(name, type);
  for (const constant of record.constants ?? []) builder.addConstant(constant);
  record.nodes?.forEach((node, i) => builder.addNode(node, i + 1));
  const { nodes } = builder;
  const results = flatten((record.outputs ?? []).map(({ name }) => builder.meaningOf(builder.lookUp(name))));

  for (const node of nodes) {
    if (node.kind !== 'input') continue;
    node.kind = classify(node, builder.loaded.has(node));
    if (node.kind === 'weight') node.name = withoutMarks(node.name);
    else Object.assign(node, parseParameterName(node.name));
  }
  assignPasses(nodes, results);
  return { id, name: record.name ?? '', nodes, results, folder: folderOf(record, id) };
}
