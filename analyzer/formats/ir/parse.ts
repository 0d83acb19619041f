/** Reads MindSpore's text IR: `.ir` of every version, and the `.dat` of 1.x. Lines that it does not know are skipped. */
import { groupBy } from '../../common/collections';
import type { IrDefinition, IrFile, IrGraph, IrNode, IrParameter, IrReference, Span } from './model';
import { splitList } from './brackets';
import { plainSpaces } from './spaces';

export const LARGEST_IR_MIB = 64;
/** The rest of a longer line is not read. */
const LONGEST_LINE = 100_000;

const SIGNATURE = /^\uFEFF?(?:# ?IR entry *:|subgraph (?:attr:|@)|funcgraph fg_\d+)/m;

/** Other formats share both extensions, and so do MindSpore's own `actor_set` files. */
export const isIr = (text: string): boolean => SIGNATURE.test(plainSpaces(text.slice(0, 1 << 20)));

const GRAPH = /^(subgraph @|funcgraph )([^\s(]+?)(?:\[fg_\d+\])?(?=[\s(])/;
const PARAMETER = /^( *(?:, )?)(%para\d*(?:_(?: ?\S)*?)?)(?: ?: (.*)| +(#.*))?$/;
const NODE = /^( +)(?:(%\d+)(?:\((.*?)\)| : (.*?))? = |(?=(?:Primitive::)?[Rr]eturn[({]))/;
/** A value of an enclosing graph, by that graph and its own name. */
export const FREE_VARIABLE = /^\$\(@([^:]*):(.*)\)$/;
const DETAIL = /^ {4,}[:#] ?/;
const NAMED = /^(?:(full_?name[_ ]with[_ ]scope)|scope): \((.*)\)/i;
const REFERENCE = /"[^"]*"|\$\(@[^()]*\)|%para\d*(?:_(?:(?!\[@)[^\s,()])*)?|%\d+|@(?!@|FuncUnion\()[^\s,()]+|\bfg_\d+/g;

const parameterOf = (id: string, span: Span, rest = ''): IrParameter => ({
  kind: 'parameter',
  id,
  name: /# (\S+)$/.exec(rest)?.[1] ?? id.replace(/^%para\d*_/, ''),
  span,
  type: rest.split(/(?<! )(?: +: | {2,}#)|^#/)[0] || undefined,
  isWeight: rest.includes('has_default'),
});

class Parser {
  readonly parameters: IrParameter[] = [];
  readonly graphs: IrGraph[] = [];
  /** The lines that may name something, each with the column to search from. */
  readonly mentions: { line: number; from: number; graph?: IrGraph }[] = [];
  private graph?: IrGraph;
  private node?: IrNode;
  private parametersByName = new Map<string, IrParameter>();
  private isEvaluating = false;
  /** From the lines above a graph's own. */
  private heading: { name?: string; types?: string[] } = {};

  read(text: string, line: number): void {
    const opening = GRAPH.exec(text);
    if (opening) return this.openGraph(opening, text, line);
    if (this.graph) this.graph.endLine = line;
    // A string among the operands can hold line breaks, and so a line of just a brace.
    const isInOperands = this.node?.id !== undefined && this.node.typeLines.length === 0;
    if (/^#-+> \d+ *$/.test(text)) this.isEvaluating = true;
    else if (text.trimEnd() === '}' && !isInOperands) this.graph = this.node = undefined;
    else if (this.graph && NODE.test(text)) this.addNode(this.graph, NODE.exec(text)!, text, line);
    else if (this.node) this.extend(this.node, text, line);
    else this.readHeader(text, line);
  }

  private readHeader(text: string, line: number): void {
    const [, lead = '', id, type, comment] = PARAMETER.exec(text) ?? [];
    const span = { line, start: lead.length, end: lead.length + (id?.length ?? 0) };
    if (id) (this.graph?.parameters ?? this.parameters).push(parameterOf(id, span, type ?? comment));
    else if (/^# ?IR entry/.test(text)) this.mentions.push({ line, from: 0 });
    else if (text.startsWith('# [No.')) this.heading.name = /\] (\S+)/.exec(text)?.[1];
    else if (text.startsWith('# Parameters: '))
      this.heading.types = splitList(text.slice(text.indexOf('(') + 1, -1), true);
  }

  private openGraph([whole, lead = '', id = '']: RegExpExecArray, text: string, line: number): void {
    const span = { line, start: lead.length - (lead.endsWith('@') ? 1 : 0), end: lead.length + id.length };
    const { name = id, types = [] } = this.heading;
    const parameters = [...text.matchAll(/%para[^\s,()]*/g)].map(({ 0: own, index }, i) => ({
      ...parameterOf(own, { line, start: index, end: index + own.length }),
      type: types[i],
    }));
    this.graph = { kind: 'graph', id, name, span, endLine: line, parameters, nodes: [] };
    this.graphs.push(this.graph);
    this.parametersByName = new Map(parameters.map((parameter) => [parameter.name, parameter]));
    this.mentions.push({ line, from: whole.length });
    this.heading = {};
    this.node = undefined;
  }

  private addNode(
    graph: IrGraph,
    [head, indent = '', id, name = '', type]: RegExpExecArray,
    text: string,
    line: number,
  ): void {
    const span = { line, start: indent.length, end: indent.length + (id ?? 'Return').length };
    const { isEvaluating } = this;
    const node: IrNode = {
      kind: 'node',
      id,
      name,
      span,
      graph,
      text: text.slice(head.length),
      calledParameter: this.parametersByName.get(text.slice(head.length).split(/\(|\[@/, 1)[0]!),
      endLine: line,
      typeLines: [],
      sourceLines: [],
      isEvaluating,
    };
    // A `.dat` file has the types and the scope on the node's own line.
    const [own = '', inputs] = node.text.split(/ {4}#(?=\()/);
    if (inputs !== undefined) {
      node.text = own;
      node.typeLines.push(`${inputs.split(/(?<! ) +#/)[0]}${id ? ` -> (${type ?? 'Undefined'})` : ''}`);
      node.scope = /#scope: (.*)/.exec(inputs)?.[1];
    }
    graph.nodes.push(node);
    this.mentions.push({ line, from: head.length, graph });
    this.node = node;
    this.isEvaluating = false;
  }

  private extend(node: IrNode, text: string, line: number): void {
    if (text.trim() === '') return;
    node.endLine = line;
    const [marker] = DETAIL.exec(text) ?? [];
    const detail = text.slice(marker?.length);
    const [named, isFull, name] = NAMED.exec(detail) ?? [];
    if (named) node[isFull ? 'fullName' : 'scope'] = name;
    else if (marker?.includes(':')) node.typeLines.push(detail);
    else if (marker && /In file |candidate:/.test(detail)) {
      node.sourceLines.push(detail.replace(/\/<~~.*|\/#[^/]*$/, '/'));
      node.name ||= /\/#([^/]+)$/.exec(detail)?.[1] ?? '';
    } else if (!marker && node.sourceLines.length === 0) {
      // A printed tensor runs over several lines.
      if (node.typeLines.length > 0) node.typeLines.push(`${node.typeLines.pop()} ${text}`);
      else {
        node.text += ` ${text}`;
        this.mentions.push({ line, from: 0, graph: node.graph });
      }
    }
  }
}

/** The first of each key, since names can repeat. */
function indexBy<T>(items: readonly T[], keyOf: (item: T) => string | undefined): Map<string | undefined, T> {
  return new Map(items.map((item) => [keyOf(item), item] as const).reverse());
}

/** Gives all that a text may name. A node of another graph is written by its name, which other nodes can share. */
function resolver(parameters: readonly IrParameter[], graphs: readonly IrGraph[]) {
  const byId = indexBy(graphs, ({ id }) => id);
  // A backend graph can declare a parameter under another name than it is used by, so only the number counts.
  const numberOf = (id: string) => /^%para\d+/.exec(id)?.[0] ?? id;
  const shared = indexBy([...parameters, ...graphs.flatMap((graph) => graph.parameters)], ({ id }) => numberOf(id));
  const locals = new Map(
    graphs.map((graph) => [graph, indexBy([...graph.parameters, ...graph.nodes], ({ id }) => id)]),
  );
  // An operand that is a parameter has its number, so only a callee can be a parameter under its bare name.
  const byName = ({ parameters: own, nodes }: IrGraph) =>
    new Map<string, IrDefinition[]>([...groupBy(own, ({ name }) => name), ...groupBy(nodes, ({ name }) => name)]);
  const named = new Map(graphs.map((graph) => [graph, byName(graph)]));
  const only = (item: IrDefinition | undefined) => item && [item];
  return (text: string, graph: IrGraph | undefined): readonly IrDefinition[] | undefined => {
    const [, owner, name] = FREE_VARIABLE.exec(text) ?? [];
    if (name !== undefined) return only(shared.get(numberOf(`%${name}`))) ?? named.get(byId.get(owner)!)?.get(name);
    if (text.startsWith('%')) return only((graph && locals.get(graph)?.get(text)) ?? shared.get(numberOf(text)));
    return /^(@|(FuncGraph::)?fg_)/.test(text) ? only(byId.get(text.replace(/^(@|FuncGraph::)/, ''))) : undefined;
  };
}

export function parseIr(text: string): IrFile {
  const lines = plainSpaces(text)
    .replace(/^\uFEFF/, '')
    .split(/\r\n?|\n/)
    .map((line) => line.slice(0, LONGEST_LINE));
  const parser = new Parser();
  lines.forEach((line, i) => parser.read(line, i + 1));
  const { parameters, graphs, mentions } = parser;
  const find = resolver(parameters, graphs);
  const resolve: IrFile['resolve'] = (operand, graph) => {
    const found = find(operand, graph);
    return found?.length === 1 ? found[0] : undefined;
  };

  const references: IrReference[] = [];
  let entry: IrDefinition | undefined;
  for (const { line, from, graph } of mentions) {
    const whole = lines[line - 1]!;
    for (const { 0: found, index } of whole.slice(from).split('    #')[0]!.matchAll(REFERENCE)) {
      // A name can end in a bracket, and so does the list that it stands in.
      const name = find(found, graph) ? found : found.replace(/\]$/, '');
      const targets = find(name, graph);
      if (!targets || targets[0]?.span.line === line) continue;
      references.push({ span: { line, start: from + index, end: from + index + name.length }, targets });
      if (whole.startsWith('#')) entry ??= targets[0];
    }
  }
  return { lines, entry: entry?.kind === 'graph' ? entry : graphs[0], parameters, graphs, references, resolve };
}
