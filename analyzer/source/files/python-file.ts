import { readFileSync } from 'node:fs';
import { basename } from 'node:path';
import { ensure } from '../../run/cache';
import { coversLine, type FunctionDefinition, type Span, type Statement, type Syntax } from '../python/ast';
import type { ParsePython } from '../python/parse';

/** The text that lines had at the time of the run, by line number. */
export type RecordedLines = ReadonlyMap<number, string>;

/** Why a statement may not be the one that ran. */
export interface Doubt {
  readonly reason: string;
  /** The statement itself was not recorded, but its function has changed. */
  readonly presumed?: boolean;
}

export const readLines = (path: string): string[] => new TextDecoder().decode(readFileSync(path)).split(/\r\n?|\n/);

const isIndented = (text: string): boolean => /^\s/.test(text);

/** Indentation matters to Python, where the dump has kept it, and trailing spaces do not. */
export const sameLine = (
  local: string | undefined,
  recorded: string,
  keepsIndentation = isIndented(recorded),
): boolean => (keepsIndentation ? local?.trimEnd() : local?.trim()) === recorded.trimEnd();

/** A local source file, with what the dump says it used to hold. */
export class PythonFile {
  readonly changedLines = new Set<number>();
  private readonly lines: readonly string[];
  private parsed?: Syntax;
  private readonly statements = new Map<number, Statement | undefined>();
  private readonly confirmedLines = new Set<number>();

  constructor(
    readonly path: string,
    private readonly parse: ParsePython,
  ) {
    this.lines = readLines(path);
  }

  /** A recording's trace needs it only for hovers and breakpoints. */
  get syntax(): Syntax {
    return (this.parsed ??= this.parse(this.lines.join('\n')));
  }

  compare(recorded: RecordedLines): void {
    const keepsIndentation = [...recorded.values()].some(isIndented);
    for (const [line, text] of recorded)
      (sameLine(this.lines[line - 1], text, keepsIndentation) ? this.confirmedLines : this.changedLines).add(line);
  }

  doubt(span: Span): Doubt | undefined {
    const name = basename(this.path);
    const invalid = [...this.syntax.invalidLines].find((line) => coversLine(span, line));
    if (invalid) return { reason: `${name}:${invalid} is not valid Python` };
    if (this.changedLines.size === 0) return undefined;
    const changed = [...this.changedLines].find((line) => coversLine(span, line));
    if (changed) return { reason: `${name}:${changed} has changed since the run` };
    const around = this.functionAt(span.line);
    if (!around || this.confirmedLines.has(span.line)) return undefined;
    const intact =
      this.confirmedLines.has(around.span.line) ||
      [...this.confirmedLines].some((line) => coversLine(around.span, line));
    if (intact && ![...this.changedLines].some((line) => coversLine(around.span, line))) return undefined;
    return { reason: `${name} has changed since the run, and line ${span.line} cannot be checked`, presumed: true };
  }

  /** The innermost statement on a line. That of an `if` or a loop is its header. */
  statementAt(line: number): Statement | undefined {
    return ensure(this.statements, line, () => this.syntax.statements.findLast(({ span }) => coversLine(span, line)));
  }

  /** The innermost named function around a line. */
  functionAt(line: number): FunctionDefinition | undefined {
    // Inner functions are listed before the ones around them.
    return this.syntax.functions.find(({ span, name }) => coversLine(span, line) && name !== '<lambda>');
  }

  /** A recorded column, which counts code points, in UTF-16 units. */
  column(line: number, codePoints: number): number {
    const text = this.lines[line - 1] ?? '';
    return /[\ud800-\udbff]/.test(text) ? [...text].slice(0, codePoints).join('').length : codePoints;
  }

  lineSpan(line: number): Span {
    const text = this.lines[line - 1] ?? '';
    return { line, column: text.length - text.trimStart().length, endLine: line, endColumn: text.length };
  }
}
