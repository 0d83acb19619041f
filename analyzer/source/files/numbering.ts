/** Gives the rows of an edited file the numbers that they had in the run, by the lines that a dump quotes. */
import type { Span } from '../../common/span';
import type { Syntax } from '../../python/ast';
import { findQuotes, type Found, type Quote, shiftOf, TOP } from './quotes';

export interface Numbering {
  /** For each row from the first. They ascend, and a row whose number is not known has a fraction, which no stack names. */
  readonly numbers: readonly number[];
  /** The quoted lines that were not found. */
  readonly lost: readonly number[];
  /** The rows of functions that may be new, or may follow a line that is gone. */
  readonly unchecked: readonly number[];
}

export interface NumberedText {
  /** Without comments. */
  readonly texts: readonly string[];
  /** The innermost function around a row. */
  functionAt(row: number): Span | undefined;
}

const range = (first: number, last: number): number[] => Array.from({ length: last - first + 1 }, (_, i) => first + i);

/** `ends` gives the last line of a function by its first, where the dump has both. */
export function numberRows(file: NumberedText, quotes: readonly Quote[], ends: ReadonlyMap<number, number>): Numbering {
  const { texts } = file;
  const functionOf = (row: number): Span | undefined => file.functionAt(row);
  const areTogether = (a: number, b: number): boolean => !!functionOf(a) && functionOf(a) === functionOf(b);
  const lastRow = ({ endLine }: Span): number => texts.findLastIndex((text, i) => i < endLine && text.trim()) + 1;
  const found = findQuotes(quotes, texts, areTogether);
  const rows = new Map(found.map(({ line, row }) => [line, row]));
  const lost = quotes.flatMap(({ line }) => (rows.has(line) ? [] : line));
  const unchecked: number[] = [];

  /** After a line that is gone, names may stand for other values. An unquoted one may have been the twin of `above`. */
  function doubtStretch(above: Found, below: Found, around: Span): void {
    const growth = shiftOf(below) - shiftOf(above);
    const known = lost.filter((line) => above.line < line && line < below.line).length;
    const gap = range(above.row + 1, below.row - 1);
    const hasTwin = (row: number): boolean => gap.some((other) => texts[other - 1] === texts[row - 1]);
    if (growth > 0) unchecked.push(...gap, ...[above.row, below.row].filter(hasTwin));
    if (growth < 0) unchecked.push(...range(above.row + Number(growth + known >= 0), around.endLine));
  }

  function numbersBetween(above: Found, below: Found): number[] {
    const gap = range(above.row + 1, below.row - 1);
    if (shiftOf(above) === shiftOf(below)) return gap.map((row) => row - shiftOf(above));
    const [upper, lower] = [functionOf(above.row), functionOf(below.row)];
    const shared = [upper, lower].find((span) => span && span.line <= above.row && below.row <= span.endLine);
    if (shared) doubtStretch(above, below, shared);
    // The end of one function and the start of the next move with their own quoted lines.
    const tail = gap.filter((row) => !shared && upper && row <= lastRow(upper) && row - shiftOf(above) < below.line);
    const floor = above.line + tail.length;
    const head = gap
      .slice(tail.length)
      .filter((row) => !shared && lower && row >= lower.line && row - shiftOf(below) > floor);
    const rest = gap.slice(tail.length, gap.length - head.length);
    if (!shared) unchecked.push(...rest.filter((row) => areTogether(row, above.row) || areTogether(row, below.row)));
    return [
      ...tail.map((row) => row - shiftOf(above)),
      ...rest.map((_, i) => floor + (i + 1) / (rest.length + 1)),
      ...head.map((row) => row - shiftOf(below)),
    ];
  }

  const last = found.at(-1) ?? TOP;
  const numbers = [
    ...found.flatMap((below, i) => [...numbersBetween(found[i - 1] ?? TOP, below), below.line]),
    ...range(last.row + 1, texts.length).map((row) => row - shiftOf(last)),
  ];
  for (const [first, end] of ends) {
    const around = functionOf(rows.get(first) ?? 0);
    if (!around || around.line !== rows.get(first)) continue;
    const above = found.findLast(({ row }) => row <= around.endLine)!;
    doubtStretch(above, { line: end + 1, row: lastRow(around) + 1 }, around);
  }
  return { numbers, lost, unchecked: unchecked.filter((row) => texts[row - 1]?.trim()) };
}

/** Changes every line number of a fresh parse. */
export function renumber(syntax: Syntax, numberOf: (row: number) => number): Syntax {
  const nodes = new Set<object>([syntax.body, syntax.functions, ...syntax.operations.values()]);
  for (const node of nodes) {
    if ('endLine' in node) {
      const { line, endLine } = node as Span;
      Object.assign(node, { line: numberOf(line), endLine: numberOf(endLine) });
    }
    for (const part of Object.values(node) as unknown[]) if (part instanceof Object) nodes.add(part);
  }
  return {
    ...syntax,
    operations: new Map([...syntax.operations].map(([row, operations]) => [numberOf(row), operations])),
    invalidLines: new Set([...syntax.invalidLines].map(numberOf)),
  };
}
