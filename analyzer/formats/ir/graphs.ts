/** Turns the subgraphs of an IR file into the neutral graph. */
import { ensure } from '../../common/collections';
import type { Graph, Literal, NodeKind, RecordedStack } from '../../run/graph';
import { parseScope } from '../mindspore/graph/names';
import { DumpNode, type DumpPort } from '../mindspore/graph/node';
import { kindOf, PACKS_TUPLE, PASSES_FIRST, PICKS_ELEMENT } from '../mindspore/graph/operators';
import { assignPasses } from '../mindspore/graph/passes';
import { StackParser } from '../mindspore/graph/stacks';
import type { IrDefinition, IrFile, IrGraph, IrNode } from './model';
import { callOf, operandsOf, operatorOf, resultTypes, stacksOf, typesOf } from './node';
import { FREE_VARIABLE, isIr, parseIr } from './parse';

const MONAD = /^<?(U|IO)(Monad|$)/;
const MOST_OPERANDS = 10_000;

function literalOf(text: string): Literal {
  const [, type, inner = text] = /^(Bool|[IUF]\d+)\((.*)\)$/.exec(text) ?? [];
  if (type === 'Bool' || /^(true|false)$/.test(inner)) return inner === '1' || inner === 'true';
  if (/^-?\d[\d.e+-]*$/.test(inner)) return Number(inner);
  return text === 'None'
    ? null
    : text
        .replace(/^"(.*)"$/, '$1')
        .replace(/\b[IUF]\d+\(([^()]*)\)/g, '$1')
        .slice(0, 200);
}

class Operator extends DumpNode {
  constructor(
    index: number,
    type: string,
    private readonly own: IrNode,
    private readonly parser: StackParser,
  ) {
    // A call of a subgraph has a bare number for its full name.
    const name = own.fullName?.includes('/') ? own.fullName : `${own.scope ?? 'Default'}/${type}-${own.id}`;
    super(index, kindOf(type), name, type);
    Object.assign(this, parseScope(name.slice(0, name.lastIndexOf('/'))));
    this.outputs = resultTypes(typesOf(own).output);
  }

  override get attributes(): Readonly<Record<string, Literal>> {
    return Object.fromEntries(Object.entries(callOf(this.own).attributes).map(([key, text]) => [key, literalOf(text)]));
  }

  override get stacks(): readonly RecordedStack[] {
    return stacksOf(this.own, this.parser);
  }
}

class Builder {
  readonly nodes: DumpNode[] = [];
  private readonly built = new Map<IrDefinition, DumpNode>();
  /** The results that each node stands for, once bookkeeping is followed through. */
  private readonly ports = new Map<DumpNode, DumpPort[]>();
  /** For a tuple that was packed here, its elements. */
  private readonly elements = new Map<DumpNode, DumpNode[]>();

  constructor(
    private readonly file: IrFile,
    private readonly graph: IrGraph,
    private readonly parser: StackParser,
  ) {}

  portsOf(nodes: readonly DumpNode[]): DumpPort[] {
    return nodes.flatMap((node) => this.ports.get(node) ?? []).slice(0, MOST_OPERANDS);
  }

  /** The node for an operand. A literal, a parameter or another graph's value gets one when it is first used. */
  operand(text: string, type: string | undefined): DumpNode {
    const target = this.file.resolve(text, this.graph);
    if (target) return ensure(this.built, target, () => this.outsider(target, type));
    // Its name fits several values of the other graph, so two uses of it may not be the same value.
    const free = FREE_VARIABLE.exec(text)?.[2];
    if (free !== undefined) return this.leaf('carried', free, 'Parameter', type);
    const constant = this.leaf(
      MONAD.test(text) ? 'bookkeeping' : 'constant',
      `cst${this.nodes.length}`,
      'Constant',
      type,
    );
    if (!text.startsWith('Tensor(')) constant.literal = literalOf(text);
    return constant;
  }

  add(own: IrNode): void {
    const { callee } = callOf(own);
    const isValue = this.file.resolve(callee, this.graph) !== undefined || FREE_VARIABLE.test(callee);
    const called = isValue ? [this.operand(callee, undefined)] : [];
    const inputs = [...operandsOf(own).map(({ text, type }) => this.operand(text, type)), ...called];
    const node = new Operator(
      this.nodes.length,
      operatorOf(this.file, own).replace(/^call .*/, 'call'),
      own,
      this.parser,
    );
    if (callee.startsWith('call ')) node.name = node.name.replace(/[^/]*$/, () => `${callee.slice(5)}-${own.id}`);
    node.inputs = inputs;
    this.nodes.push(node);
    this.built.set(own, node);
    const passed = node.kind === 'bookkeeping' ? this.passedOn(node, inputs) : undefined;
    this.ports.set(node, passed ?? node.outputs.map((_, slot) => ({ node, slot })));
    if (passed) return;
    if (node.kind === 'bookkeeping') node.kind = 'kernel';
    node.operands = this.portsOf(inputs);
    for (const source of new Set(node.operands.map((port) => port.node))) source.consumers.push(node);
  }

  /** Undefined for an element of a tuple that cannot be seen into, which is a value of its own. */
  private passedOn(node: DumpNode, inputs: DumpNode[]): DumpPort[] | undefined {
    const [first, second] = inputs;
    if (PACKS_TUPLE.has(node.type)) {
      this.elements.set(node, inputs);
      return this.portsOf(inputs);
    }
    if (!first || !PICKS_ELEMENT.has(node.type))
      return PASSES_FIRST.has(node.type) ? this.portsOf(inputs.slice(0, 1)) : [];
    const position = typeof second?.literal === 'number' ? second.literal : Infinity;
    const element = this.elements.get(first)?.[position];
    if (element) return this.portsOf([element]);
    return first.kind !== 'bookkeeping' && first.outputs[position]?.dtype
      ? [{ node: first, slot: position }]
      : undefined;
  }

  private outsider(target: IrDefinition, used: string | undefined): DumpNode {
    if (target.kind === 'graph')
      return Object.assign(this.leaf('constant', `@${target.name}`, 'Constant', used), { literal: `@${target.name}` });
    if (target.kind === 'node') return this.leaf('carried', target.name, 'Parameter', used);
    const type = used ?? target.type;
    const isWeight = target.isWeight || /^<?Ref\[/.test(type ?? '');
    const kind = MONAD.test(type ?? '')
      ? 'bookkeeping'
      : isWeight
        ? 'weight'
        : this.graph === this.file.entry
          ? 'input'
          : 'carried';
    return this.leaf(kind, target.name || target.id, 'Parameter', type);
  }

  private leaf(kind: NodeKind, name: string, type: string, written: string | undefined): DumpNode {
    const node = new DumpNode(this.nodes.length, kind, name, type);
    const outputs = resultTypes(written);
    node.outputs = outputs.length > 0 ? outputs : [{}];
    this.nodes.push(node);
    this.ports.set(node, kind === 'bookkeeping' ? [] : [{ node, slot: 0 }]);
    return node;
  }
}

/** One graph for each subgraph, the entry first. Throws an error whose message is the cause. */
export function irGraphs(text: string): Graph[] {
  if (!isIr(text)) throw new Error('it is not MindSpore IR');
  const file = parseIr(text);
  if (!file.entry) throw new Error('it is cut off before its first graph');
  const parser = new StackParser();
  return [...new Set([file.entry, ...file.graphs])].map((graph, id) => {
    const builder = new Builder(file, graph, parser);
    for (const node of graph.nodes) if (node.id) builder.add(node);
    const exit = graph.nodes.find((node) => !node.id);
    const returned = exit ? operandsOf(exit).map(({ text, type }) => builder.operand(text, type)) : [];
    const results = builder.portsOf(returned);
    assignPasses(builder.nodes, results);
    return { id, name: graph.name, nodes: builder.nodes, results };
  });
}
