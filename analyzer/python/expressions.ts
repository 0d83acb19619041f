/** Turns the tree's expressions into those of `ast.ts`. */
import { ensure } from '../common/collections';
import type { Span } from '../common/span';
import type { Argument, Clause, Expression, ExpressionForm, FunctionDefinition, Parameter } from './ast';
import { constantOf } from './constants';
import { parametersOf } from './parameters';
import type { SourceFile } from './source-file';
import { field, fields, nameOf, type Node } from './tree';

const OPAQUE: ExpressionForm = { kind: 'opaque', parts: [] };
const OPERATIONS = new Set(['call', 'binary', 'unary', 'subscript', 'attribute']);

export class ExpressionReader {
  readonly operations = new Map<number, Expression[]>();
  readonly functions: FunctionDefinition[] = [];

  constructor(private readonly file: SourceFile) {}

  read(node: Node | undefined): Expression {
    if (!node) return { ...OPAQUE, span: { line: 0, column: 0, endLine: 0, endColumn: 0 } };
    if (node.type === 'parenthesized_expression' || node.type === 'as_pattern_target')
      return this.read(node.children[0]);
    return this.located(this.form(node), this.file.spanOf(node));
  }

  parameters(definition: Node): Parameter[] {
    return parametersOf(definition).map(({ name, form, node, head }) => {
      const value = field(node, 'value');
      return { name, form, fallback: value && this.read(value), span: this.file.spanOf(head) };
    });
  }

  private located(form: ExpressionForm, span: Span): Expression {
    const expression = { ...form, span };
    if (OPERATIONS.has(form.kind)) ensure(this.operations, span.line, () => []).push(expression);
    return expression;
  }

  private form(node: Node): ExpressionForm {
    const part = (name: string): Expression => this.read(field(node, name));
    switch (node.type) {
      case 'identifier':
        return { kind: 'name', name: node.name };
      case 'attribute':
        return { kind: 'attribute', object: part('object'), name: field(node, 'attribute')?.name ?? '' };
      case 'subscript':
        return { kind: 'subscript', object: part('value'), index: this.index(node) };
      case 'slice':
        return { kind: 'slice', bounds: this.bounds(node) };
      case 'call':
        return { kind: 'call', callee: part('function'), args: this.arguments(field(node, 'arguments')) };
      case 'list_splat':
      case 'list_splat_pattern':
        return { kind: 'starred', value: this.read(node.children[0]) };
      case 'lambda':
        return { kind: 'lambda', definition: this.lambda(node) };
      case 'named_expression':
        return { kind: 'named', target: part('name'), value: part('value') };
      default:
        return (
          this.literal(node) ?? this.operator(node) ?? this.display(node) ?? { kind: 'opaque', parts: this.parts(node) }
        );
    }
  }

  private parts(node: Node): Expression[] {
    return node.children.map((part) => this.read(part));
  }

  private literal(node: Node): ExpressionForm | undefined {
    const constant = constantOf(this.file, node);
    if (constant) return { kind: 'constant', ...constant };
    switch (node.type) {
      case 'ellipsis':
        return { kind: 'ellipsis' };
      // Only an f-string has parts. The first and the last are its quotes.
      case 'string':
        return node.children.length > 0 ? { kind: 'text', parts: this.parts(node).slice(1, -1) } : OPAQUE;
      case 'string_content':
        return node.children.length > 0 ? OPAQUE : { kind: 'constant', value: this.file.textOf(node) };
      case 'interpolation':
        return node.children.length > 1 ? OPAQUE : { kind: 'text', parts: this.parts(node) };
      case 'concatenated_string':
        return { kind: 'text', parts: this.parts(node) };
      default:
        return undefined;
    }
  }

  private operator(node: Node): ExpressionForm | undefined {
    const [first, second, third] = node.children;
    if (!first) return undefined;
    const operator = (): string => (second ? this.file.operatorBetween(first, second) : this.file.text[node.start]!);
    switch (node.type) {
      case 'binary_operator':
        return { kind: 'binary', operator: operator(), left: this.read(first), right: this.read(second) };
      case 'unary_operator':
      case 'not_operator':
        return {
          kind: 'unary',
          operator: node.type === 'not_operator' ? 'not' : operator(),
          operand: this.read(first),
        };
      case 'boolean_operator':
        return {
          kind: 'logical',
          operator: operator() === 'or' ? 'or' : 'and',
          left: this.read(first),
          right: this.read(second),
        };
      case 'comparison_operator':
        return this.comparison(node);
      case 'conditional_expression':
        return { kind: 'conditional', then: this.read(first), test: this.read(second), otherwise: this.read(third) };
      default:
        return undefined;
    }
  }

  private display(node: Node): ExpressionForm | undefined {
    switch (node.type) {
      case 'tuple':
      case 'expression_list':
      case 'pattern_list':
      case 'tuple_pattern':
        return { kind: 'sequence', type: 'tuple', items: this.parts(node) };
      case 'list':
      case 'list_pattern':
      case 'set':
        return { kind: 'sequence', type: 'list', items: this.parts(node) };
      case 'dictionary':
        return { kind: 'dict', entries: node.children.map((entry) => this.entry(entry)) };
      case 'list_comprehension':
      case 'generator_expression':
        return { kind: 'comprehension', element: this.read(field(node, 'body')), clauses: this.clauses(node) };
      case 'dictionary_comprehension': {
        const { key, value } = this.entry(field(node, 'body') ?? node);
        return { kind: 'comprehension', element: value, key, clauses: this.clauses(node) };
      }
      default:
        return undefined;
    }
  }

  private entry(node: Node): { key?: Expression; value: Expression } {
    if (node.type !== 'pair') return { value: this.read(node.children[0]) };
    return { key: this.read(field(node, 'key')), value: this.read(field(node, 'value')) };
  }

  private index(node: Node): Expression {
    const items = fields(node, 'subscript').map((item) => this.read(item));
    const isTuple =
      items.length > 1 || this.file.operatorBetween(node.children.at(-1) ?? node, { start: node.end }).includes(',');
    return !isTuple && items[0] ? items[0] : { kind: 'sequence', type: 'tuple', items, span: this.file.spanOf(node) };
  }

  private bounds(node: Node): (Expression | undefined)[] {
    const bounds: (Expression | undefined)[] = [undefined, undefined, undefined];
    let [position, end] = [0, node.start];
    for (const child of node.children) {
      position += this.file.operatorBetween({ end }, child).split(':').length - 1;
      bounds[position] = this.read(child);
      end = child.end;
    }
    return bounds;
  }

  private arguments(node: Node | undefined): Argument[] {
    if (node?.type === 'generator_expression') return [{ value: this.read(node) }];
    return (node?.children ?? []).map((part) => {
      if (part.type === 'dictionary_splat') return { name: '**', value: this.read(part.children[0]) };
      if (part.type !== 'keyword_argument') return { value: this.read(part) };
      return { name: nameOf(part), value: this.read(field(part, 'value')) };
    });
  }

  /** `a < b < c` becomes `a < b and b < c`. */
  private comparison(node: Node): ExpressionForm {
    const operands = this.parts(node);
    const links = node.children.slice(1).map((right, i): ExpressionForm => {
      const operator = this.file.operatorBetween(node.children[i]!, right);
      return { kind: 'binary', operator, left: operands[i]!, right: operands[i + 1]! };
    });
    const span = this.file.spanOf(node);
    if (links.length === 0) return { kind: 'opaque', parts: operands };
    return links.reduce((left, right) => ({
      kind: 'logical',
      operator: 'and',
      left: this.located(left, span),
      right: this.located(right, span),
    }));
  }

  private clauses(node: Node): Clause[] {
    const clauses: (Clause & { filters: Expression[] })[] = [];
    for (const part of node.children) {
      if (part.type === 'if_clause') clauses.at(-1)?.filters.push(this.read(part.children[0]));
      if (part.type !== 'for_in_clause') continue;
      const [target, source] = [field(part, 'left'), field(part, 'right')];
      clauses.push({ target: this.read(target), source: this.read(source), filters: [] });
    }
    return clauses;
  }

  private lambda(node: Node): FunctionDefinition {
    const value = this.read(field(node, 'body'));
    const definition: FunctionDefinition = {
      name: '<lambda>',
      qualifiedName: '<lambda>',
      parameters: this.parameters(node),
      body: [{ kind: 'return', value, span: value.span }],
      span: this.file.spanOf(node),
      generator: false,
    };
    this.functions.push(definition);
    return definition;
  }
}
