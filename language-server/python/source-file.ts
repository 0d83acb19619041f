import type { Parser } from 'web-tree-sitter';
import { TextDocument } from 'vscode-languageserver-textdocument';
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
  private readonly document: TextDocument;

  constructor(
    readonly path: string,
    readonly text: string,
    private readonly parser: Parser,
    earlier?: SourceFile,
  ) {
    this.parsed = earlier?.parsed;
    this.document = TextDocument.create(path, 'python', 0, text);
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

  /** The operator between two operands, such as `+` or `is not`. */
  operatorBetween(left: Node, right: Node): string {
    const text = this.text.slice(left.end, right.start).trim();
    return text.length <= 2 ? text : text.replace(/(?:#.*|[\s\\])+/g, ' ').trim();
  }

  /** The value of a string literal that has no escapes or fields. */
  stringOf(node: Node | undefined): string | undefined {
    return node?.type === 'string' ? /^(['"])([^\\'"]*)\1$/.exec(this.textOf(node))?.[2] : undefined;
  }

  hasErrorIn(node: Node): boolean {
    return this.tree.errors.some((offset) => node.start <= offset && offset <= node.end);
  }

  place({ start, end }: Extent): FileSpan {
    const [from, to] = [this.document.positionAt(start), this.document.positionAt(end)];
    return {
      file: this.path,
      line: from.line + 1,
      column: from.character + 1,
      endLine: to.line + 1,
      endColumn: to.character + 1,
    };
  }

  /** A line without its line break. */
  lineExtent(line: number): Extent {
    const start = this.document.offsetAt({ line: line - 1, character: 0 });
    const next = this.document.offsetAt({ line, character: 0 });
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
}
