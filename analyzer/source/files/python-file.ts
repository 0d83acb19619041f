import { basename } from 'node:path';
import { ensure, once } from '../../common/collections';
import type { Span } from '../../common/span';
import { coversLine, type FunctionDefinition, type Statement, type Syntax } from '../../python/ast';
import { asQuoted } from '../../python/encoding';
import type { ParsePython } from '../../python/parse';
import { comparable, type RecordedLines } from './lines';
import { numberRows, renumber } from './numbering';

/** Why a statement may not be the one that ran. */
export interface Doubt {
  readonly reason: string;
  /** The statement itself was not recorded, but its function has changed. */
  readonly presumed?: boolean;
}

/** Inner functions are listed before the ones around them. */
const functionIn = ({ functions }: Syntax, line: number): FunctionDefinition | undefined =>
  functions.find(({ span, name }) => coversLine(span, line) && name !== '<lambda>');

/**
 * A source file, with what the dump says it used to hold. Its lines have the numbers that they had in the run. Its
 * rows are the lines of the text as it was read, which differ from those where lines have been added or removed.
 */
export class PythonFile {
  /** What the run had on the quoted lines that the text no longer has. */
  readonly changedLines = new Map<number, string>();
  private readonly confirmedLines = new Set<number>();
  private readonly uncheckedLines = new Set<number>();
  private moved?: { readonly numbers: readonly number[]; readonly rows: ReadonlyMap<number, number> };
  private parsed?: Syntax;
  private readonly statements = new Map<number, Statement | undefined>();

  constructor(
    readonly path: string,
    readonly rows: readonly string[],
    private readonly parse: ParsePython,
  ) {}

  /** A recording's trace needs it only for hovers and breakpoints. */
  get syntax(): Syntax {
    return (this.parsed ??= this.parse(this.rows.join('\n')));
  }

  /** Whether the dump shows that the text is not the one that ran. */
  get differs(): boolean {
    return this.moved !== undefined || this.changedLines.size + this.uncheckedLines.size > 0;
  }

  /** The lines that are known to have changed, or that cannot be checked. */
  get doubtedLines(): number[] {
    return [...this.changedLines.keys(), ...this.uncheckedLines];
  }

  lineOf(row: number): number {
    return this.moved?.numbers[row - 1] ?? row;
  }

  rowOf(line: number): number | undefined {
    return this.moved ? this.moved.rows.get(line) : line;
  }

  /** `ends` gives the last line of a function by its first. Only a file that nothing has used yet can be renumbered. */
  compare(recorded: RecordedLines, ends: ReadonlyMap<number, number> = new Map()): void {
    if (recorded.size === 0) return;
    const keyOf = comparable([...recorded.values()]);
    const texts = asQuoted(this.rows, [...recorded.values()]).map(keyOf);
    const quotes = [...recorded].map(([line, text]) => ({ line, text: keyOf(text) })).sort((a, b) => a.line - b.line);
    if (!this.parsed) {
      const syntax = once(() => this.syntax);
      const functionAt = (row: number): Span | undefined => functionIn(syntax(), row)?.span;
      const { numbers, lost, unchecked } = numberRows({ texts, functionAt }, quotes, ends);
      if (numbers.some((line, i) => line !== i + 1)) {
        this.moved = { numbers, rows: new Map(numbers.map((line, i) => [line, i + 1])) };
        this.parsed = renumber(syntax(), (row) => this.lineOf(row));
      }
      for (const line of lost) this.changedLines.set(line, recorded.get(line)!);
      for (const row of unchecked) this.uncheckedLines.add(this.lineOf(row));
    }
    for (const { line, text } of quotes) {
      if (texts[(this.rowOf(line) ?? 0) - 1] !== text) this.changedLines.set(line, recorded.get(line)!);
      else if (!this.changedLines.has(line)) this.confirmedLines.add(line);
    }
  }

  doubt(span: Span): Doubt | undefined {
    const name = basename(this.path);
    const row = this.rowOf(span.line) ?? span.line;
    const isIn = (around: Span, lines: Iterable<number>): boolean =>
      [...lines].some((line) => coversLine(around, line));
    const invalid = [...this.syntax.invalidLines].find((line) => coversLine(span, line));
    if (invalid) return { reason: `${name}:${this.rowOf(invalid)} is not valid Python` };
    if (!this.differs) return undefined;
    if (isIn(span, this.changedLines.keys())) return { reason: `${name}:${row} has changed since the run` };
    const around = this.functionAt(span.line);
    const unchecked = {
      reason: `${name} has changed since the run, and line ${row} cannot be checked`,
      presumed: true,
    };
    if (isIn(span, this.uncheckedLines)) return unchecked;
    if (!around || this.confirmedLines.has(span.line) || this.changedLines.size === 0) return undefined;
    return isIn(around.span, this.confirmedLines) && !isIn(around.span, this.changedLines.keys())
      ? undefined
      : unchecked;
  }

  /** Whether the dump gives cause to think that the statement on a line is not the one that ran. */
  isDoubted(line: number): boolean {
    return this.differs && this.doubt(this.statementAt(line)?.span ?? this.lineSpan(line)) !== undefined;
  }

  /** The innermost statement on a line. That of an `if` or a loop is its header. */
  statementAt(line: number): Statement | undefined {
    return ensure(this.statements, line, () => this.syntax.statements.findLast(({ span }) => coversLine(span, line)));
  }

  /** The innermost named function around a line. */
  functionAt(line: number): FunctionDefinition | undefined {
    return functionIn(this.syntax, line);
  }

  /** What a line held in the run, as far as that is known. */
  textOf(line: number): string {
    return this.changedLines.get(line) ?? this.rows[(this.rowOf(line) ?? 0) - 1] ?? '';
  }

  /** A recorded column, which counts code points, in UTF-16 units. */
  column(line: number, codePoints: number): number {
    const text = this.textOf(line);
    return /[\ud800-\udbff]/.test(text) ? [...text].slice(0, codePoints).join('').length : codePoints;
  }

  lineSpan(line: number): Span {
    const text = this.textOf(line);
    return { line, column: text.length - text.trimStart().length, endLine: line, endColumn: text.length };
  }
}
