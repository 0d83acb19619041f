/** The table of runs: its sorting, filtering and comparing. The page and the command line share it. */

/** `number` is set where the text is one. It is left out for NaN, which sorts and compares as a text. */
export interface Cell {
  readonly text: string;
  readonly number?: number;
}

export interface Row {
  readonly folder: string;
  /** One for each column. Null is what the run did not record. */
  readonly cells: readonly (Cell | null)[];
}

/** The first column is `run`, the run's name. */
export interface Table {
  readonly columns: readonly string[];
  readonly rows: readonly Row[];
}

/** JSON has no infinities, so they travel as text. */
export const numberIn = (cell: Cell | null | undefined): number | undefined =>
  cell?.number ?? (cell?.text === 'inf' ? Infinity : cell?.text === '-inf' ? -Infinity : undefined);

const plain = (name: string): string => name.toLowerCase().replaceAll('_', '');

/**
 * Case and underscores do not count, and leading parts such as `metrics.` or `epoch_` may be left out. A column that is
 * blank in every row gives way to one that is not. Throws if none matches.
 */
export function findColumn(table: Table, name: string): number {
  const { columns } = table;
  const endings = (column: string, separator: RegExp) =>
    [...column.matchAll(separator)].map(({ index }) => column.slice(index + 1));
  const spellings = [
    (column: string) => [column],
    (column: string) => endings(column, /\./g),
    (column: string) => endings(column, /[_/]/g),
  ];
  const matches = spellings.flatMap((spell) =>
    [...columns.keys()].filter((i) => spell(columns[i]!).some((text) => plain(text) === plain(name))),
  );
  const found = matches.find((i) => table.rows.some(({ cells }) => cells[i])) ?? matches[0];
  if (found === undefined) throw new RangeError(`There is no column ${name}. There are: ${columns.join(', ')}.`);
  return found;
}

const byText = new Intl.Collator('en', { numeric: true }).compare;

/** Numbers come before texts, and blanks last, in either direction. */
export function sortRows(rows: readonly Row[], column: number, descending: boolean): Row[] {
  const group = (cell: Cell | null | undefined) => (!cell ? 2 : numberIn(cell) === undefined ? 1 : 0);
  return rows.toSorted(({ cells: { [column]: a } }, { cells: { [column]: b } }) => {
    if (!a || !b || group(a) !== group(b)) return group(a) - group(b);
    const order = group(a) === 0 ? numberIn(a)! - numberIn(b)! || 0 : byText(a.text, b.text);
    return descending ? -order : order;
  });
}

const ORDERS: Readonly<Record<string, (a: number, b: number) => boolean>> = {
  '<': (a, b) => a < b,
  '<=': (a, b) => a <= b,
  '>': (a, b) => a > b,
  '>=': (a, b) => a >= b,
};

function testOf(table: Table, term: string): (row: Row) => boolean {
  const [, name, operator, quoted] = /^("[^"]+"|[^<>=!"]+)(<=|>=|!=|==?|<|>)(.*)$/.exec(term) ?? [];
  const wanted = (quoted ?? term).replaceAll('"', '').toLowerCase();
  if (!name || !operator) return ({ cells }) => cells.some((cell) => cell?.text.toLowerCase().includes(wanted));
  const column = findColumn(table, name.replaceAll('"', ''));
  const bound = wanted === '' ? NaN : Number(wanted);
  const order = ORDERS[operator];
  if (order && Number.isNaN(bound)) throw new RangeError(`${term} needs a number after ${operator}.`);
  // MindSpore's runs and Keras's have one setting in two columns.
  const twin = table.columns.findIndex((other) => plain(other) === `hparams.${plain(table.columns[column]!)}`);
  return ({ cells }) => {
    const cell = cells[column] ?? cells[twin];
    if (order) return order(numberIn(cell) ?? NaN, bound);
    const isEqual = (cell?.text.toLowerCase() ?? '') === wanted || numberIn(cell) === bound;
    return isEqual !== (operator === '!=');
  };
}

/** `optimizer = Adam` is one term. `accuracy!= adam` is two, since no accuracy could be `adam`. */
function takesAsValue(table: Table, name: string, word: string, isSpaced: boolean): boolean {
  const text = word.replaceAll('"', '').toLowerCase();
  const column = findColumn(table, name.replaceAll('"', ''));
  const cells = table.rows.flatMap((row) => row.cells[column] ?? []);
  if (cells.some((cell) => cell.text.toLowerCase() === text)) return true;
  const holdsText = cells.some((cell) => numberIn(cell) === undefined && cell.text !== 'nan');
  return holdsText ? isSpaced : /^(nan|-?inf)$/.test(text) || !Number.isNaN(Number(text));
}

function termsOf(table: Table, filter: string): string[] {
  const words: string[] = filter.match(/(?:"[^"]*"|\S)+/g) ?? [];
  const isOperator = (word = '') => /^([<>=]|!=)/.test(word);
  const terms: string[] = [];
  for (let term; (term = words.shift()) !== undefined;) {
    const isSpaced = isOperator(words[0]);
    if (isSpaced) term += words.shift()!;
    const [, name, operator] = /^("[^"]+"|[^<>=!"]+)(<=|>=|!=|==?|<|>)$/.exec(term) ?? [];
    const isTerm = /^("[^"]*"|[^"])*?[<>=]/.test(words[0] ?? '=') || isOperator(words[1]);
    if (name && !isTerm && (operator! in ORDERS || takesAsValue(table, name, words[0]!, isSpaced)))
      term += words.shift()!;
    terms.push(term);
  }
  return terms;
}

/** The rows that meet every term, such as `adam learning_rate<0.1`. Throws a `RangeError` for a term that cannot be used. */
export function filterRows(table: Table, filter: string): Row[] {
  const tests = termsOf(table, filter).map((term) => testOf(table, term));
  return table.rows.filter((row) => tests.every((test) => test(row)));
}

/** False for a run that has no lineage at all. */
export const hasLineage = ({ cells }: Row): boolean => cells.some((cell, i) => i > 0 && cell);

/** The columns besides the name in which the runs that have lineage are not all alike. */
export function differingColumns({ columns, rows }: Table): number[] {
  const known = rows.filter(hasLineage);
  return [...columns.keys()].filter((i) => i > 0 && new Set(known.map(({ cells }) => cells[i]?.text)).size > 1);
}

/** The name, and the columns that are not blank in every row. */
export const usedColumns = ({ columns, rows }: Table): number[] =>
  [...columns.keys()].filter((i) => i === 0 || rows.some(({ cells }) => cells[i]));

export const keepColumns = ({ columns, rows }: Table, kept: readonly number[]): Table => ({
  columns: kept.map((i) => columns[i]!),
  rows: rows.map(({ folder, cells }) => ({ folder, cells: kept.map((i) => cells[i] ?? null) })),
});
