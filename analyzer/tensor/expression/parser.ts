/** A recursive-descent parser for the expression language, with Python's precedence. */
import { UserError } from '../../common/errors';
import type { Argument, Clause, Expression, Form, Link, Node, Pattern } from './syntax';
import { syntaxError, type Token, tokenize } from './tokens';

const MAX_LENGTH = 2000;
const MAX_NESTING = 50;

/** Left-associative operators, loosest first. */
const BINARY_LEVELS = [['|'], ['^'], ['&'], ['+', '-'], ['*', '@', '/', '//', '%']];
const LITERALS = new Map([
  ['True', true],
  ['False', false],
  ['None', null],
]);
const KEYWORDS = new Set(['and', 'or', 'not', 'if', 'else', 'in', 'is', 'for', 'lambda']);
const ESCAPES: Partial<Record<string, string>> = { n: '\n', t: '\t', r: '\r', '\\': '\\', "'": "'", '"': '"' };
const HINTS = new Map([
  ['=', "write '==' to compare; nothing can be assigned"],
  ['&&', "write 'and'"],
  ['||', "write 'or'"],
  ['!', "write 'not'"],
  ['for', 'a comprehension goes in brackets, as in [w.max() for w in weights]'],
  ['lambda', 'functions cannot be defined'],
]);

function numberForm(text: string): Form {
  const digits = text.replaceAll('_', '');
  const value = Number(digits);
  const float = !/^0x/i.test(digits) && /[.e]/i.test(digits);
  if (!float && !Number.isSafeInteger(value)) return { type: 'wide', value: BigInt(digits) };
  return { type: 'constant', value: { kind: 'constant', value, float } };
}

class Parser {
  private readonly tokens: Token[];
  private position = 0;
  private depth = 0;

  constructor(private readonly source: string) {
    this.tokens = tokenize(source);
  }

  parse(): Node {
    const root = this.tupleOrItem('', () => this.expression());
    if (this.next.type !== 'end') throw this.unexpected();
    return root;
  }

  private get next(): Token {
    return this.tokens[this.position]!;
  }

  private accept(...texts: string[]): string | undefined {
    return texts.includes(this.next.text) ? this.tokens[this.position++]!.text : undefined;
  }

  private expect(text: string): void {
    if (!this.accept(text)) throw this.unexpected(`'${text}'`);
  }

  private unexpected(wanted?: string): UserError {
    const { type, text, start } = this.next;
    const found = type === 'end' ? 'the expression ends early' : `unexpected '${text}'`;
    const advice = HINTS.get(text) ?? (wanted && `expected ${wanted}`);
    return syntaxError(start, advice ? `${found}; ${advice}` : found);
  }

  /** Completes a node that began at `first` and ends with the last token taken. */
  private node(first: Token, form: Form): Node {
    const last = this.tokens[this.position - 1]!;
    return { ...form, text: this.source.slice(first.start, last.start + last.text.length) };
  }

  private nested<T>(parse: () => T): T {
    if (this.depth++ > MAX_NESTING) throw syntaxError(this.next.start, `nesting is limited to ${MAX_NESTING} levels`);
    const node = parse();
    this.depth--;
    return node;
  }

  /** Items up to `closer`, which is left unread. A trailing comma is allowed. */
  private items<T>(closer: string, item: () => T): T[] {
    const items: T[] = [];
    while (this.next.text !== closer) {
      items.push(item());
      if (!this.accept(',')) break;
    }
    return items;
  }

  private tupleOrItem(closer: string, item: () => Node): Node {
    const first = this.next;
    const head = item();
    return this.accept(',') ? this.node(first, { type: 'tuple', items: [head, ...this.items(closer, item)] }) : head;
  }

  private expression(): Node {
    return this.nested(() => {
      const first = this.next;
      const chosen = this.disjunction();
      if (!this.accept('if')) return chosen;
      const test = this.disjunction();
      this.expect('else');
      return this.node(first, { type: 'conditional', test, chosen, otherwise: this.expression() });
    });
  }

  private chain(type: 'binary' | 'logical', operators: string[], operand: () => Node): Node {
    const first = this.next;
    let left = operand();
    for (let operator; (operator = this.accept(...operators));) {
      left = this.node(first, { type, operator, left, right: operand() });
    }
    return left;
  }

  private disjunction(): Node {
    return this.chain('logical', ['or'], () => this.chain('logical', ['and'], () => this.negation()));
  }

  private negation(): Node {
    const first = this.next;
    if (!this.accept('not')) return this.comparison();
    return this.node(first, { type: 'unary', operator: 'not', operand: this.nested(() => this.negation()) });
  }

  private comparison(): Node {
    const start = this.next;
    const first = this.binary(0);
    const links: Link[] = [];
    for (let operator; (operator = this.accept('<', '<=', '>', '>=', '==', '!=', 'in', 'not', 'is'));) {
      if (operator === 'not') {
        this.expect('in');
        operator = 'not in';
      } else if (operator === 'is' && this.accept('not')) operator = 'is not';
      links.push({ operator, operand: this.binary(0) });
    }
    return links.length > 0 ? this.node(start, { type: 'comparison', first, links }) : first;
  }

  private binary(level: number): Node {
    const operators = BINARY_LEVELS[level];
    return operators ? this.chain('binary', operators, () => this.binary(level + 1)) : this.factor();
  }

  private factor(): Node {
    const first = this.next;
    const factor = () => this.nested(() => this.factor());
    const operator = this.accept('-', '+', '~');
    if (operator) {
      const operand = factor();
      const negated = operator === '-' && operand.type === 'wide';
      return this.node(first, negated ? { type: 'wide', value: -operand.value } : { type: 'unary', operator, operand });
    }
    const left = this.postfix();
    return this.accept('**') ? this.node(first, { type: 'binary', operator: '**', left, right: factor() }) : left;
  }

  private postfix(): Node {
    const first = this.next;
    let target = this.node(first, this.atom());
    for (let opener; (opener = this.accept('.', '[', '('));) {
      let form: Form;
      if (opener === '.') form = { type: 'attribute', target, name: this.name() };
      else if (opener === '[') form = { type: 'subscript', target, index: this.tupleOrItem(']', () => this.index()) };
      else form = { type: 'call', callee: target, args: this.callArguments() };
      if (opener !== '.') this.expect(opener === '[' ? ']' : ')');
      target = this.node(first, form);
    }
    return target;
  }

  private name(wanted = 'a name'): string {
    if (this.next.type !== 'name' || KEYWORDS.has(this.next.text)) throw this.unexpected(wanted);
    return this.tokens[this.position++]!.text;
  }

  private index(): Node {
    const first = this.next;
    const bounds = [first.text === ':' ? undefined : this.expression()];
    while (bounds.length < 3 && this.accept(':')) {
      bounds.push([':', ',', ']'].includes(this.next.text) ? undefined : this.expression());
    }
    return bounds.length === 1 ? bounds[0]! : this.node(first, { type: 'slice', bounds });
  }

  private callArguments(): Argument[] {
    let keyword: string | undefined;
    return this.items(')', () => {
      if (this.next.type === 'name' && this.tokens[this.position + 1]?.text === '=') {
        keyword = this.name();
        this.expect('=');
      } else if (keyword) throw syntaxError(this.next.start, 'a positional argument follows a keyword argument');
      return { keyword, value: this.comprehensionOr(() => this.expression()) };
    });
  }

  private pattern(closer: string): Pattern {
    const part = (): Pattern => {
      if (!this.accept('(')) return this.name();
      const inner = this.nested(() => this.pattern(')'));
      this.expect(')');
      return inner;
    };
    const head = part();
    return this.accept(',') ? [head, ...this.items(closer, part)] : head;
  }

  /** The element itself, unless a `for` follows it. */
  private comprehensionOr(parse: () => Node): Node {
    const first = this.next;
    const element = parse();
    const clauses: Clause[] = [];
    for (let word; (word = clauses.length > 0 ? this.accept('for', 'if') : this.accept('for'));) {
      const pattern = word === 'for' ? this.pattern('in') : undefined;
      if (word === 'for') this.expect('in');
      clauses.push({ pattern, source: this.nested(() => this.disjunction()) });
    }
    return clauses.length > 0 ? this.node(first, { type: 'comprehension', element, clauses }) : element;
  }

  private pair(): Node {
    const first = this.next;
    const key = this.expression();
    this.expect(':');
    return this.node(first, { type: 'tuple', items: [key, this.expression()] });
  }

  /** The items of a list or a dict, or their comprehension, with the closing bracket. */
  private listed(closer: string, item: () => Node): Form {
    const items: Node[] = [];
    const head = this.next.text === closer ? undefined : this.comprehensionOr(() => (items[0] = item()));
    if (head && head === items[0] && this.accept(',')) items.push(...this.items(closer, item));
    this.expect(closer);
    return head && head !== items[0] ? head : { type: 'list', items };
  }

  private atom(): Form {
    const { type, text } = this.next;
    if (this.accept('...')) return { type: 'ellipsis' };
    if (this.accept('[')) return this.listed(']', () => this.expression());
    const first = this.next;
    if (this.accept('{'))
      return {
        type: 'dict',
        pairs: this.node(
          first,
          this.listed('}', () => this.pair()),
        ),
      };
    if (this.accept('(')) {
      if (this.accept(')')) return { type: 'tuple', items: [] };
      const inner = this.comprehensionOr(() => this.tupleOrItem(')', () => this.expression()));
      this.expect(')');
      return inner;
    }
    const value =
      type === 'string'
        ? text.slice(1, -1).replace(/\\(.)/g, (all, code: string) => ESCAPES[code] ?? all)
        : LITERALS.get(text);
    if (type !== 'number' && value === undefined) return { type: 'name', name: this.name('a value') };
    this.position++;
    return value === undefined ? numberForm(text) : { type: 'constant', value: { kind: 'constant', value } };
  }
}

/** Throws a UserError that names the column and the cause. */
export function parseExpression(text: string): Expression {
  if (text.length > MAX_LENGTH) {
    throw new UserError(`An expression is limited to ${MAX_LENGTH} characters, and this one has ${text.length}.`);
  }
  if (text.trim() === '') throw new UserError('The expression is empty.');
  return { text, root: new Parser(text).parse() };
}
