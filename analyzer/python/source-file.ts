import type { Parser } from 'web-tree-sitter';
import { countWhile } from '../common/search';
import type { Span } from '../common/span';
import { type Parsed, reparse } from './reparse';
import type { Node, Tree } from './tree';

/** Lines and columns count from 1, in UTF-16 units. The end is exclusive. */
export interface FileSpan {
  readonly file: string;
  readonly line: number;
  readonly column: number;
  readonly endLine: number;
  readonly endColumn: number;
}

export type Extent = Pick<Node, 'start' | 'end'>;

/** One version of a Python file. It is parsed only when its tree is asked for. */
export class SourceFile {
  /** The latest version that has been parsed: this one, or until then an earlier one. */
  private parsed?: Parsed;
  private isParsed = false;
  private starts?: number[];

  constructor(
    readonly path: string,
    readonly text: string,
    private readonly parser: Parser,
    earlier?: SourceFile,
  ) {
    this.parsed = earlier?.parsed;
  }

  get tree(): Tree {
    if (this.parsed && this.isParsed) return this.parsed.tree;
    // Python takes a lone carriage return as a line break, and the grammar does not.
    const text = this.text.replace(/\r(?!\n)/g, '\n');
    this.parsed = { text, tree: reparse(this.parser, text, this.parsed) };
    this.isParsed = true;
    return this.parsed.tree;
  }

  textOf(node: Extent | undefined): string {
    return node ? this.text.slice(node.start, node.end) : '';
  }

  /** The operator or punctuation between two nodes, such as `+` or `is not`. */
  operatorBetween(left: Pick<Node, 'end'>, right: Pick<Node, 'start'>): string {
    const text = this.text.slice(left.end, right.start).trim();
    return text.length <= 2 ? text : text.replace(/(?:#.*|[\s\\])+/g, ' ').trim();
  }

  hasErrorIn(node: Node): boolean {
    return this.tree.errors.some((offset) => node.start <= offset && offset <= node.end);
  }

  spanOf({ start, end }: Extent): Span {
    const starts = this.lineStarts;
    const [line, endLine] = [countWhile(starts, (at) => at <= start), countWhile(starts, (at) => at <= end)];
    return { line, column: start - starts[line - 1]!, endLine, endColumn: end - starts[endLine - 1]! };
  }

  place(extent: Extent): FileSpan {
    const { line, column, endLine, endColumn } = this.spanOf(extent);
    return { file: this.path, line, column: column + 1, endLine, endColumn: endColumn + 1 };
  }

  /** A line without its line break. */
  lineExtent(line: number): Extent {
    const [start = this.text.length, next] = [this.lineStarts[line - 1], this.lineStarts[line]];
    return { start, end: start + this.text.slice(start, next).replace(/[\r\n]+$/, '').length };
  }

  /** Why the file cannot be checked in full, if it cannot. */
  get syntaxProblem(): string | undefined {
    const [start] = this.tree.errors;
    if (start === undefined) return undefined;
    const { line } = this.place({ start, end: start });
    const hint = this.textOf(this.lineExtent(line)).includes('\u00a0') ? ', and holds a no-break space' : '';
    return `line ${line} is not valid Python${hint}`;
  }

  private get lineStarts(): number[] {
    return (this.starts ??= [0, ...[...this.text.matchAll(/\r\n?|\n/g)].map((end) => end.index + end[0].length)]);
  }
}
