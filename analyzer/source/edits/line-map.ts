/** Pairs the lines of two texts of one Python file. A line that could be taken for another is paired with none. */
import { groupBy } from '../../common/collections';
import { codeOf, type Pair, pairUnique, uniqueInBoth } from '../files/lines';
import type { ParsePython } from '../../python/parse';

/** The lines of a statement, which change together, or a single line such as `else:`. */
export interface LogicalLine {
  /** The names of the functions around it. */
  readonly scope: string;
  /** Without comments and blank lines. */
  readonly text: string;
  readonly rows: readonly number[];
}

export function logicalLines(lines: readonly string[], parse: ParsePython): LogicalLine[] {
  const { functions, statements } = parse(lines.join('\n'));
  const scopes = lines.map(() => '');
  for (const { name, qualifiedName, span } of functions) {
    if (name !== '<lambda>')
      for (let row = span.line; row <= span.endLine; row++) scopes[row - 1] += ` ${qualifiedName}`;
  }
  const starts = new Map<number, number>();
  for (const { span } of statements.toSorted((a, b) => a.span.line - b.span.line)) {
    for (let row = span.line; row <= span.endLine; row++) starts.set(row, starts.get(span.line) ?? span.line);
  }
  const code = lines.map(codeOf);
  const withCode = code.flatMap((text, i) => (text ? i + 1 : []));
  return [...groupBy(withCode, (row) => starts.get(row) ?? row)].map(([start, rows]) => ({
    scope: scopes[start - 1] ?? '',
    // The words of a statement are not that statement once they stand in a docstring.
    text: [starts.has(start), ...rows.map((row) => code[row - 1])].join('\n'),
    rows,
  }));
}

/** Equal lines pair in their order between two unique ones, if none of them came or went and nothing was moved there. */
function pairTexts(before: readonly string[], after: readonly string[]): Pair[] {
  const unique = uniqueInBoth(before, after);
  const anchors = pairUnique(before, after);
  const stretch = (texts: readonly string[], first: number, end: number) =>
    texts.slice(first, end).map((text, i) => ({ text, index: first + i }));
  const between = [...anchors, [before.length, after.length] as const].flatMap(([oldEnd, newEnd], i) => {
    const [oldStart, newStart] = anchors[i - 1] ?? [-1, -1];
    const [old, now] = [stretch(before, oldStart + 1, oldEnd), stretch(after, newStart + 1, newEnd)];
    if ([...old, ...now].some(({ text }) => unique.has(text))) return [];
    const shared = (own: typeof old, others: typeof old) => {
      const texts = new Set(others.map(({ text }) => text));
      return own.filter(({ text }) => texts.has(text));
    };
    const [left, right] = [shared(old, now), shared(now, old)];
    const agree = left.length === right.length && left.every(({ text }, k) => text === right[k]?.text);
    return agree ? left.map(({ index }, k): Pair => [index, right[k]!.index]) : [];
  });
  return [...anchors, ...between];
}

export class LineMap {
  private readonly forward = new Map<number, number>();
  private readonly backward = new Map<number, number>();
  /** The rows with code that the other text lacks. */
  readonly removed: readonly number[];
  readonly added: readonly number[];
  /** Those of the added rows whose text their function had before. */
  readonly ambiguous = new Set<number>();

  /** Each function is compared with the one of its name, wherever that stands now. */
  constructor(before: readonly LogicalLine[], after: readonly LogicalLine[]) {
    const scopes = groupBy(before, ({ scope }) => scope);
    for (const [name, now] of groupBy(after, ({ scope }) => scope)) {
      const old = scopes.get(name) ?? [];
      const [oldTexts, newTexts] = [old.map(({ text }) => text), now.map(({ text }) => text)];
      for (const [i, j] of pairTexts(oldTexts, newTexts)) {
        old[i]!.rows.forEach((row, k) => {
          this.forward.set(row, now[j]!.rows[k]!);
          this.backward.set(now[j]!.rows[k]!, row);
        });
      }
      const known = new Set(oldTexts);
      for (const row of now.flatMap(({ text, rows }) => (known.has(text) ? rows : [])))
        if (!this.backward.has(row)) this.ambiguous.add(row);
    }
    this.removed = before.flatMap(({ rows }) => rows).filter((row) => !this.forward.has(row));
    this.added = after.flatMap(({ rows }) => rows).filter((row) => !this.backward.has(row));
  }

  after(row: number): number | undefined {
    return this.forward.get(row);
  }

  before(row: number): number | undefined {
    return this.backward.get(row);
  }
}
