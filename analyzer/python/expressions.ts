/** Turns tree-sitter's expression nodes into ours. */
import type { Node } from 'web-tree-sitter';
import type { Argument, Clause, Expression, ExpressionForm, FunctionDefinition, Parameter, Span } from './ast';

export const spanOf = (first: Node, last: Node = first): Span => ({
  line: first.startPosition.row + 1,
  column: first.startPosition.column,
  endLine: last.endPosition.row + 1,
  endColumn: last.endPosition.column,
});

export const partsOf = (node: Node | null): Node[] => node?.namedChildren.filter((child) => !child.isExtra) ?? [];

/** Python compares identifiers in this normal form. */
export const identifier = (node: Node | null | undefined): string => node?.text.normalize('NFKC') ?? '';

const OPERATIONS = new Set(['call', 'binary', 'unary', 'subscript', 'attribute']);

export class ExpressionReader {
  readonly operations = new Map<number, Expression[]>();
  readonly functions: FunctionDefinition[] = [];

  read(node: Node | null | undefined): Expression {
    if (!node) return { kind: 'opaque', parts: [], span: { line: 0, column: 0, endLine: 0, endColumn: 0 } };
    if (node.type === 'parenthesized_expression' || node.type === 'as_pattern_target')
      return this.read(partsOf(node)[0]);
    return this.located(this.form(node), spanOf(node));
  }

  parameters(node: Node | null): Parameter[] {
    const parameters: Parameter[] = [];
    let form: Parameter['form'] = 'plain';
    for (const part of partsOf(node)) {
      const head = part.type === 'typed_parameter' ? partsOf(part)[0] : (part.childForFieldName('name') ?? part);
      const value = part.childForFieldName('value');
      if (head?.type === 'identifier') {
        parameters.push({
          name: identifier(head),
          form,
          fallback: value ? this.read(value) : undefined,
          span: spanOf(head),
        });
      } else if (head?.type === 'list_splat_pattern' || head?.type === 'dictionary_splat_pattern') {
        const splat = head.type === 'list_splat_pattern' ? 'rest' : 'keywords';
        parameters.push({ name: identifier(partsOf(head)[0]), form: splat, span: spanOf(head) });
        form = 'keyword';
      } else if (head?.type === 'keyword_separator') form = 'keyword';
    }
    return parameters;
  }

  private located(form: ExpressionForm, span: Span): Expression {
    const expression = { ...form, span };
    if (OPERATIONS.has(form.kind)) {
      const onLine = this.operations.get(span.line);
      if (onLine) onLine.push(expression);
      else this.operations.set(span.line, [expression]);
    }
    return expression;
  }

  private form(node: Node): ExpressionForm {
    const field = (name: string): Expression => this.read(node.childForFieldName(name));
    const parts = (): Expression[] => partsOf(node).map((part) => this.read(part));
    const operator = (): string => node.childForFieldName('operator')?.type ?? '';
    switch (node.type) {
      case 'identifier':
        return { kind: 'name', name: identifier(node) };
      case 'integer':
      case 'float': {
        const value = Number(node.text.replaceAll('_', ''));
        return Number.isNaN(value)
          ? { kind: 'opaque', parts: [] }
          : { kind: 'constant', value, float: node.type === 'float' };
      }
      case 'true':
      case 'false':
        return { kind: 'constant', value: node.type === 'true' };
      case 'none':
        return { kind: 'constant', value: null };
      case 'ellipsis':
        return { kind: 'ellipsis' };
      case 'string_content':
        return node.namedChildCount ? { kind: 'opaque', parts: [] } : { kind: 'constant', value: node.text };
      case 'interpolation':
        return partsOf(node).length > 1
          ? { kind: 'opaque', parts: [] }
          : { kind: 'text', parts: [field('expression')] };
      case 'string':
        return {
          kind: 'text',
          parts: partsOf(node)
            .slice(1, -1)
            .map((part) => this.read(part)),
        };
      case 'concatenated_string':
        return { kind: 'text', parts: parts() };
      case 'attribute':
        return { kind: 'attribute', object: field('object'), name: identifier(node.childForFieldName('attribute')) };
      case 'subscript':
        return { kind: 'subscript', object: field('value'), index: this.index(node) };
      case 'slice':
        return { kind: 'slice', bounds: this.bounds(node) };
      case 'call':
        return { kind: 'call', callee: field('function'), args: this.arguments(node.childForFieldName('arguments')) };
      case 'binary_operator':
        return { kind: 'binary', operator: operator(), left: field('left'), right: field('right') };
      case 'unary_operator':
      case 'not_operator':
        return { kind: 'unary', operator: operator() || 'not', operand: field('argument') };
      case 'boolean_operator':
        return {
          kind: 'logical',
          operator: operator() === 'or' ? 'or' : 'and',
          left: field('left'),
          right: field('right'),
        };
      case 'comparison_operator':
        return this.comparison(node);
      case 'conditional_expression': {
        const [then, test, otherwise] = parts();
        return then && test && otherwise
          ? { kind: 'conditional', test, then, otherwise }
          : { kind: 'opaque', parts: [] };
      }
      case 'tuple':
      case 'expression_list':
      case 'pattern_list':
      case 'tuple_pattern':
        return { kind: 'sequence', type: 'tuple', items: parts() };
      case 'list':
      case 'list_pattern':
      case 'set':
        return { kind: 'sequence', type: 'list', items: parts() };
      case 'dictionary':
        return { kind: 'dict', entries: partsOf(node).map((entry) => this.entry(entry)) };
      case 'list_splat':
      case 'list_splat_pattern':
        return { kind: 'starred', value: this.read(partsOf(node)[0]) };
      case 'lambda':
        return { kind: 'lambda', definition: this.lambda(node) };
      case 'list_comprehension':
      case 'generator_expression':
        return { kind: 'comprehension', element: field('body'), clauses: this.clauses(node) };
      case 'dictionary_comprehension': {
        const { key, value } = this.entry(node.childForFieldName('body') ?? node);
        return { kind: 'comprehension', element: value, key, clauses: this.clauses(node) };
      }
      case 'named_expression':
        return { kind: 'named', target: field('name'), value: field('value') };
      default:
        return { kind: 'opaque', parts: parts() };
    }
  }

  private entry(node: Node): { key?: Expression; value: Expression } {
    if (node.type !== 'pair') return { value: this.read(partsOf(node)[0]) };
    return { key: this.read(node.childForFieldName('key')), value: this.read(node.childForFieldName('value')) };
  }

  private index(node: Node): Expression {
    const items = node.childrenForFieldName('subscript').map((item) => this.read(item));
    const isTuple = node.children.some((child) => child.type === ',');
    return !isTuple && items[0] ? items[0] : { kind: 'sequence', type: 'tuple', items, span: spanOf(node) };
  }

  private bounds(node: Node): (Expression | undefined)[] {
    const bounds: (Expression | undefined)[] = [undefined, undefined, undefined];
    let position = 0;
    for (const child of node.children) {
      if (child.type === ':') position++;
      else if (!child.isExtra) bounds[position] = this.read(child);
    }
    return bounds;
  }

  private arguments(node: Node | null): Argument[] {
    if (node?.type === 'generator_expression') return [{ value: this.read(node) }];
    return partsOf(node).map((part) => {
      if (part.type === 'dictionary_splat') return { name: '**', value: this.read(partsOf(part)[0]) };
      if (part.type !== 'keyword_argument') return { value: this.read(part) };
      return { name: identifier(part.childForFieldName('name')), value: this.read(part.childForFieldName('value')) };
    });
  }

  /** `a < b < c` becomes `a < b and b < c`. */
  private comparison(node: Node): ExpressionForm {
    const operands = partsOf(node).map((part) => this.read(part));
    const links = node.children
      .filter((child) => !child.isNamed && !child.isExtra)
      .flatMap((operator, i): ExpressionForm[] => {
        const [left, right] = operands.slice(i);
        return left && right ? [{ kind: 'binary', operator: operator.type, left, right }] : [];
      });
    const span = spanOf(node);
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
    for (const part of partsOf(node)) {
      if (part.type === 'if_clause') clauses.at(-1)?.filters.push(this.read(partsOf(part)[0]));
      if (part.type !== 'for_in_clause') continue;
      const [target, source] = [part.childForFieldName('left'), part.childForFieldName('right')];
      clauses.push({ target: this.read(target), source: this.read(source), filters: [] });
    }
    return clauses;
  }

  private lambda(node: Node): FunctionDefinition {
    const value = this.read(node.childForFieldName('body'));
    const definition: FunctionDefinition = {
      name: '<lambda>',
      qualifiedName: '<lambda>',
      parameters: this.parameters(node.childForFieldName('parameters')),
      body: [{ kind: 'return', value, span: value.span }],
      span: spanOf(node),
      generator: false,
    };
    this.functions.push(definition);
    return definition;
  }
}
