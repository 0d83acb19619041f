/** Turns tree-sitter's statement nodes into ours. */
import type { Node } from 'web-tree-sitter';
import type { Expression, FunctionDefinition, Import, Statement, StatementForm } from './ast';
import { type ExpressionReader, identifier, partsOf, spanOf } from './expressions';

const isDocstring = (node: Node): boolean =>
  node.type === 'expression_statement' && partsOf(node).every((part) => part.type === 'string');

export class StatementReader {
  readonly statements: Statement[] = [];
  private readonly classes: string[] = [];

  constructor(private readonly expressions: ExpressionReader) {}

  block(node: Node | null): Statement[] {
    return partsOf(node)
      .filter((part, i) => i > 0 || !isDocstring(part))
      .map((part) => this.located(part, this.form(part)));
  }

  private located(node: Node, form: StatementForm): Statement {
    const header = node.childForFieldName('definition') ?? node;
    const colon = header.children.find((child) => child.type === ':');
    const statement = { ...form, span: spanOf(header, colon) };
    this.statements.push(statement);
    return statement;
  }

  private form(node: Node, decorators: Expression[] = []): StatementForm {
    const field = (name: string): Expression => this.expressions.read(node.childForFieldName(name));
    const body = (): Statement[] => this.block(node.childForFieldName('body'));
    const parts = partsOf(node);
    switch (node.type) {
      case 'expression_statement':
        return this.simple(parts[0] ?? node);
      case 'return_statement':
        return { kind: 'return', value: parts[0] && this.expressions.read(parts[0]) };
      case 'if_statement':
        return this.branch(node, node.childrenForFieldName('alternative'));
      case 'for_statement':
        return { kind: 'for', target: field('left'), source: field('right'), body: body() };
      case 'while_statement':
        return { kind: 'while', test: field('condition'), body: body() };
      case 'try_statement':
        return { kind: 'block', targets: [], body: body() };
      case 'with_statement': {
        const targets = parts[0]?.descendantsOfType('as_pattern_target') ?? [];
        return { kind: 'block', targets: targets.map((target) => this.expressions.read(target)), body: body() };
      }
      case 'decorated_definition': {
        const marks = parts
          .filter((part) => part.type === 'decorator')
          .map((mark) => this.expressions.read(partsOf(mark)[0]));
        const definition = node.childForFieldName('definition');
        return definition ? this.form(definition, marks) : { kind: 'pass' };
      }
      case 'function_definition':
        return { kind: 'function', definition: this.definition(node), decorators };
      case 'class_definition': {
        const name = identifier(node.childForFieldName('name'));
        const bases = partsOf(node.childForFieldName('superclasses')).filter(
          (base) => base.type !== 'keyword_argument',
        );
        this.classes.push(name);
        const members = body();
        this.classes.pop();
        return {
          kind: 'class',
          name,
          decorators,
          bases: bases.map((base) => this.expressions.read(base)),
          body: members,
        };
      }
      case 'import_statement':
      case 'import_from_statement':
        return { kind: 'import', imports: importsOf(node) };
      case 'delete_statement': {
        const target = this.expressions.read(parts[0]);
        return { kind: 'delete', targets: target.kind === 'sequence' ? target.items : [target] };
      }
      case 'global_statement':
      case 'nonlocal_statement':
        return { kind: 'outer', names: parts.map(identifier) };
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

  private simple(node: Node): StatementForm {
    const read = (from: Node, name: string): Expression => this.expressions.read(from.childForFieldName(name));
    if (node.type === 'augmented_assignment') {
      const operator = node.childForFieldName('operator')?.type.slice(0, -1) ?? '';
      return { kind: 'augment', target: read(node, 'left'), operator, value: read(node, 'right') };
    }
    const targets: Expression[] = [];
    let value: Node | null = node;
    for (; value?.type === 'assignment'; value = value.childForFieldName('right')) targets.push(read(value, 'left'));
    if (!value) return { kind: 'pass' };
    const expression = this.expressions.read(value);
    return targets.length ? { kind: 'assign', targets, value: expression } : { kind: 'expression', value: expression };
  }

  /** Each `elif` becomes an `if` inside the `else` of the one before. */
  private branch(node: Node, [next, ...rest]: Node[]): StatementForm {
    const test = this.expressions.read(node.childForFieldName('condition'));
    const body = this.block(node.childForFieldName('consequence'));
    if (next?.type === 'elif_clause')
      return { kind: 'if', test, body, otherwise: [this.located(next, this.branch(next, rest))] };
    return { kind: 'if', test, body, otherwise: this.block(next?.childForFieldName('body') ?? null) };
  }

  private definition(node: Node): FunctionDefinition {
    const name = identifier(node.childForFieldName('name'));
    const owners = this.classes.splice(0);
    const definition = {
      name,
      qualifiedName: [...owners, name].join('.'),
      parameters: this.expressions.parameters(node.childForFieldName('parameters')),
      body: this.block(node.childForFieldName('body')),
      span: spanOf(node),
      generator: node.descendantsOfType('yield').length > 0,
    };
    this.classes.push(...owners);
    this.expressions.functions.push(definition);
    return definition;
  }
}

function importsOf(node: Node): Import[] {
  const from = node.childForFieldName('module_name')?.text;
  if (from && partsOf(node).some((part) => part.type === 'wildcard_import')) return [{ module: from, member: '*' }];
  return node.childrenForFieldName('name').map((item) => {
    const name = identifier(item.childForFieldName('name') ?? item);
    const alias = identifier(item.childForFieldName('alias')) || undefined;
    return from ? { module: from, member: name, alias } : { module: name, alias };
  });
}
