/** Turns the tree's statements into those of `ast.ts`. */
import type { Expression, FunctionDefinition, Statement, StatementForm } from './ast';
import { basesOf } from './classes';
import type { ExpressionReader } from './expressions';
import { importsIn } from './imports';
import type { Extent, SourceFile } from './source-file';
import { field, fields, findAll, nameOf, type Node } from './tree';

const isDocstring = (node: Node): boolean =>
  node.type === 'expression_statement' && node.children.every((part) => part.type === 'string');

export class StatementReader {
  readonly statements: Statement[] = [];
  private readonly classes: string[] = [];

  constructor(
    private readonly file: SourceFile,
    private readonly expressions: ExpressionReader,
  ) {}

  block(node: Node | undefined): Statement[] {
    return (node?.children ?? [])
      .filter((part, i) => i > 0 || !isDocstring(part))
      .map((part) => this.located(part, this.form(part)));
  }

  private located(node: Node, form: StatementForm): Statement {
    const statement = { ...form, span: this.file.spanOf(this.header(field(node, 'definition') ?? node)) };
    this.statements.push(statement);
    return statement;
  }

  /** A statement up to the colon before its block, if it has one. */
  private header(node: Node): Extent {
    const block = node.children.findIndex(({ type }) => type === 'block');
    if (block < 0) return node;
    return { start: node.start, end: this.file.text.indexOf(':', node.children[block - 1]?.end ?? node.start) + 1 };
  }

  private form(node: Node): StatementForm {
    const part = (name: string): Expression => this.expressions.read(field(node, name));
    const body = (): Statement[] => this.block(field(node, 'body'));
    const parts = node.children;
    switch (node.type) {
      case 'expression_statement':
        return this.simple(parts[0] ?? node);
      case 'return_statement':
        return { kind: 'return', value: parts[0] && this.expressions.read(parts[0]) };
      case 'if_statement':
        return this.branch(node, fields(node, 'alternative'));
      case 'for_statement':
        return { kind: 'for', target: part('left'), source: part('right'), body: body() };
      case 'while_statement':
        return { kind: 'while', test: part('condition'), body: body() };
      case 'try_statement':
        return { kind: 'block', targets: [], body: body() };
      case 'with_statement': {
        const targets = findAll(parts[0], ({ type }) => type === 'as_pattern_target');
        return { kind: 'block', targets: targets.map((target) => this.expressions.read(target)), body: body() };
      }
      case 'decorated_definition':
      case 'function_definition':
      case 'class_definition':
        return this.defining(node);
      case 'import_statement':
      case 'import_from_statement':
        return { kind: 'import', imports: importsIn(this.file, node) };
      case 'delete_statement': {
        const target = this.expressions.read(parts[0]);
        return { kind: 'delete', targets: target.kind === 'sequence' ? target.items : [target] };
      }
      case 'global_statement':
      case 'nonlocal_statement':
        return { kind: 'outer', names: parts.map(({ name }) => name) };
      case 'break_statement':
        return { kind: 'break' };
      case 'continue_statement':
        return { kind: 'continue' };
      case 'raise_statement':
        return { kind: 'raise' };
      default:
        return { kind: 'pass' };
    }
  }

  private defining(statement: Node): StatementForm {
    const marks = statement.children.filter(({ type }) => type === 'decorator');
    const decorators = marks.map((mark) => this.expressions.read(mark.children[0]));
    const node = field(statement, 'definition') ?? statement;
    if (node.type !== 'class_definition') return { kind: 'function', definition: this.definition(node), decorators };
    const name = nameOf(node);
    this.classes.push(name);
    const body = this.block(field(node, 'body'));
    this.classes.pop();
    return { kind: 'class', name, decorators, bases: basesOf(node).map((base) => this.expressions.read(base)), body };
  }

  private simple(node: Node): StatementForm {
    const read = (from: Node, name: string): Expression => this.expressions.read(field(from, name));
    if (node.type === 'augmented_assignment') {
      const operator = this.file.operatorBetween(node.children[0] ?? node, node.children[1] ?? node).slice(0, -1);
      return { kind: 'augment', target: read(node, 'left'), operator, value: read(node, 'right') };
    }
    const targets: Expression[] = [];
    let value: Node | undefined = node;
    for (; value?.type === 'assignment'; value = field(value, 'right')) targets.push(read(value, 'left'));
    if (!value) return { kind: 'pass' };
    const expression = this.expressions.read(value);
    return targets.length ? { kind: 'assign', targets, value: expression } : { kind: 'expression', value: expression };
  }

  /** Each `elif` becomes an `if` inside the `else` of the one before. */
  private branch(node: Node, [next, ...rest]: Node[]): StatementForm {
    const test = this.expressions.read(field(node, 'condition'));
    const body = this.block(field(node, 'consequence'));
    if (next?.type === 'elif_clause')
      return { kind: 'if', test, body, otherwise: [this.located(next, this.branch(next, rest))] };
    return { kind: 'if', test, body, otherwise: this.block(field(next, 'body')) };
  }

  private definition(node: Node): FunctionDefinition {
    const name = nameOf(node);
    const owners = this.classes.splice(0);
    const definition = {
      name,
      qualifiedName: [...owners, name].join('.'),
      parameters: this.expressions.parameters(node),
      body: this.block(field(node, 'body')),
      span: this.file.spanOf(node),
      generator: findAll(node, ({ type }) => type === 'yield').length > 0,
    };
    this.classes.push(...owners);
    this.expressions.functions.push(definition);
    return definition;
  }
}
