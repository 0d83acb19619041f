/** The tables of the workbook, as plain values. */
import { groupBy } from '../analyzer/common/collections';
import { UserError } from '../analyzer/common/errors';
import type { GraphNode, Literal, TensorType } from '../analyzer/run/graph';
import { formatNumber, formatShape } from '../analyzer/tensor/format';
import { type Category, categoryOf, scopeOf } from './graph-view';
import type { Node } from './node';

export type TableCell = string | number | boolean;

export interface Table {
  readonly name: string;
  readonly columns: readonly string[];
  readonly rows: readonly (readonly TableCell[])[];
}

const UNKNOWN = '-';
/** A sheet has 2 ** 20 rows, and the first holds the headings. */
const MOST_ROWS = 2 ** 20 - 1;

function pythonText(literal: Literal): string {
  if (literal === null) return 'None';
  if (typeof literal === 'boolean') return literal ? 'True' : 'False';
  if (typeof literal === 'number') return formatNumber(literal, Number.isSafeInteger(literal) ? 'int64' : 'float64');
  if (typeof literal === 'string') return `'${literal.replace(/['\\]/g, '\\$&')}'`;
  return `(${literal.map(pythonText).join(', ')}${literal.length === 1 ? ',' : ''})`;
}

const idOf = ({ view }: Node, node: GraphNode): number =>
  Number(/-op(\d+)$/.exec(view.nameOf(node))?.[1] ?? view.ordinalOf(node));

/** `Conv2D_13` for an operator, and the name for the rest. */
const label = (owner: Node, node: GraphNode): string =>
  categoryOf(node) === 'operator' ? `${node.type}_${idOf(owner, node)}` : owner.view.nameOf(node);

const lines = (items: readonly string[]): string => items.join('\n');
const dtypes = (types: readonly TensorType[]): string => lines(types.map(({ dtype }) => dtype ?? UNKNOWN));
const shapes = (types: readonly TensorType[]): string =>
  lines(types.map(({ shape }) => (shape ? formatShape(shape) : UNKNOWN)));

/** One type for each input edge. A tuple has none. */
const inputTypes = ({ source }: Node): TensorType[] =>
  source.inputs.map(({ outputs }) => (outputs.length === 1 ? outputs[0]! : {}));

function constantValue({ source: { kind, literal } }: Node): TableCell {
  if (kind === 'bookkeeping' || literal === null) return 'NONE';
  if (literal === undefined) return 'TENSOR';
  return typeof literal === 'object' || (typeof literal === 'number' && !Number.isFinite(literal))
    ? pythonText(literal)
    : literal;
}

const COLUMNS = {
  name: (node: Node) => (categoryOf(node.source) === 'operator' ? `${node.view.ordinalOf(node.source)}` : node.name),
  value: constantValue,
  operator: (node: Node) => label(node, node.source),
  input: (node: Node) => lines(node.source.inputs.map((input) => label(node, input))),
  input_dtype: (node: Node) => dtypes(inputTypes(node)),
  input_shape: (node: Node) => shapes(inputTypes(node)),
  output_dtype: ({ source }: Node) => dtypes(source.outputs),
  output_shape: ({ source }: Node) => shapes(source.outputs),
  downstream: (node: Node) => lines(node.view.usersOf(node.source).map((user) => label(node, user))),
  attrs: ({ source }: Node) =>
    `{${Object.entries(source.attributes)
      .map((entry) => entry.map(pythonText).join(': '))
      .join(', ')}}`,
  scope: ({ source }: Node) => scopeOf(source),
  full_name: ({ source }: Node) => source.name,
  rank_id: ({ rank }: Node) => rank,
  graph_name: ({ graphName }: Node) => graphName,
  stack: ({ stack }: Node) => lines(stack.map(String)),
};

function table(name: string, nodes: readonly Node[], columns: readonly (keyof typeof COLUMNS)[]): Table {
  return { name, columns, rows: nodes.map((node) => columns.map((column) => COLUMNS[column](node))) };
}

export function tablesOf(dumpDir: string, nodes: readonly Node[]): Table[] {
  const all = (category: Category) => nodes.filter(({ source }) => categoryOf(source) === category);
  for (const [category, { length }] of groupBy(nodes, ({ source }) => categoryOf(source))) {
    if (length <= MOST_ROWS) continue;
    throw new UserError(
      `The graphs of all ranks have ${length} ${category}s, and a sheet of an .xlsx file holds ${MOST_ROWS} rows. ` +
        "Go through them with the library's selectNodes instead.",
    );
  }
  const operators = all('operator');
  const counts = [...groupBy(operators, ({ type }) => type)].sort(([a], [b]) => (a < b ? -1 : 1));
  const byId = operators.toSorted((a, b) => idOf(a, a.source) - idOf(b, b.source));
  const byStack = [...groupBy(byId, COLUMNS.stack)].flatMap(([stack, group]) => (stack ? group : []));
  const place = ['rank_id', 'graph_name'] as const;
  const types = ['output_dtype', 'output_shape', 'downstream'] as const;
  const inputs = ['input', 'input_dtype', 'input_shape'] as const;
  const names = ['name', 'attrs', 'scope', 'full_name'] as const;
  return [
    { name: 'info', columns: ['argument', 'value'], rows: [['dump-dir', dumpDir]] },
    table('constant', all('constant'), ['name', 'value', 'downstream', ...place]),
    table('parameter', all('parameter'), ['name', ...types, ...place]),
    table('operator', operators, ['operator', ...inputs, ...types, ...names, ...place, 'stack']),
    { name: 'statistics', columns: ['operator', 'count'], rows: counts.map(([type, { length }]) => [type, length]) },
    table('source', byStack, ['stack', 'operator', 'full_name', ...place]),
  ];
}
