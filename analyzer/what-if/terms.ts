/** Writes the right side of an assignment in the few functions that a framework's runner can differentiate. */
import type { Literal } from '../run/graph';
import { elementCount, isTrue, parseExpression, tensorValue } from '../tensor';
import type { DenseTensor, Scope, Shape, Value } from '../tensor';
import { cast, counting, fromTensor, scalar, toTensor, type LazyArray } from '../tensor/arrays/array';
import { binary, where } from '../tensor/arrays/elementwise';
import { lineUp } from '../tensor/arrays/products';
import { isDType, isFloat } from '../tensor/dtype';
import { bindArguments, SYNONYMS } from '../tensor/expression/calls';
import { isModule, withNames } from '../tensor/expression/evaluate';
import { ALIASES, FUNCTIONS } from '../tensor/expression/functions';
import { CONTRACTIONS } from '../tensor/expression/functions/products';
import { JOINS, REARRANGEMENTS } from '../tensor/expression/functions/shaping';
import { type Operand, sequenceOf, toArray, toOperand } from '../tensor/expression/operands';
import type { Argument, Node } from '../tensor/expression/syntax';
import type { Term } from './runner';
import { calleeName, mapParts, placeholder, valueOf } from './syntax';
import { isDense } from './tensors';

/** Variable 0 is the tensor that is set, as it was before. */
export const variableName = (index: number): string => `$${index}`;
const STAND_IN = '$positions';

const OPERATORS: Readonly<Record<string, string>> = {
  '+': 'add',
  '-': 'subtract',
  '*': 'multiply',
  '/': 'divide',
  '**': 'power',
};

/** Their results take only the type and the shape of a tensor, or hold no gradient. */
const CONSTANT = /^((zeros|ones)_like|item|float)$/;

const dense = async (array: LazyArray): Promise<DenseTensor> => (await toTensor(array)) as DenseTensor;

/** Elements that count from `first`. Indexing them tells which elements an index picks. */
const positionsIn = (shape: Shape, first = 0): LazyArray =>
  cast(binary('add', counting(shape), scalar(first)), 'int32');

export const arrayOf = async (node: Node, scope: Scope): Promise<LazyArray> =>
  toArray(toOperand(await valueOf(node, scope), node.text));

/** Evaluates what `rebuild` makes of a name that stands for `value`. */
const withStandIn = (value: Value, source: Node, rebuild: (standIn: Node) => Node, scope: Scope): Promise<LazyArray> =>
  arrayOf(rebuild(placeholder(STAND_IN, source)), withNames(scope, new Map([[STAND_IN, value]])));

/** Which elements of `source`, a tensor of that shape, an expression on it picks. */
export const picksOf = async (source: Node, shape: Shape, rebuild: (positions: Node) => Node, scope: Scope) =>
  dense(await withStandIn(tensorValue(await dense(positionsIn(shape))), source, rebuild, scope));

function literalOf(value: Value): Literal {
  if (value.kind === 'sequence') return value.items.map(literalOf);
  return value.kind === 'constant' ? value.value : value.kind === 'object' ? value.label : null;
}

async function hasVariable(node: Node): Promise<boolean> {
  let found = node.type === 'name' && /^\$\d+$/.test(node.name);
  await mapParts(node, async (part) => {
    found ||= await hasVariable(part);
    return part;
  });
  return found;
}

const apply = (name: string, ...positional: Term[]): Term => ({ function: name, positional });
const take = async (source: Term, positions: LazyArray): Promise<Term> =>
  apply('take', source, { tensor: await dense(positions) });

const callOf = (name: string, args: readonly Argument[], { text }: Node): Node => ({
  type: 'call',
  callee: { type: 'name', name, text: name },
  args,
  text,
});

export class Terms {
  /** The variables that have a say in the terms made so far. */
  readonly used = new Set<number>();

  constructor(private readonly scope: Scope) {}

  async of(node: Node): Promise<Term> {
    const value = await valueOf(node, this.scope);
    const tensor = value.kind === 'tensor' ? value.read() : undefined;
    const isVariable = await hasVariable(node);
    // The runner refuses a function that it does not know, and so says that no gradient passes.
    const unknown = apply(node.text);
    if (!isDense(tensor)) {
      const holdsTensors = value.kind === 'sequence' && value.items.some(({ kind }) => kind === 'tensor');
      return holdsTensors ? unknown : { literal: literalOf(value) };
    }
    if (!isFloat(tensor.dtype) || !isVariable || CONSTANT.test(calleeName(node) ?? '')) return { tensor };
    switch (node.type) {
      case 'name':
        this.used.add(Number(node.name.slice(1)));
        return { variable: Number(node.name.slice(1)) };
      case 'unary':
        return apply(node.operator === '-' ? 'negative' : 'positive', await this.of(node.operand));
      case 'binary':
        if (node.operator === '@') return this.product('matmul', [{ value: node.left }, { value: node.right }]);
        return apply(OPERATORS[node.operator] ?? node.operator, await this.of(node.left), await this.of(node.right));
      case 'conditional':
        return this.of((await isTrue(await valueOf(node.test, this.scope))) ? node.chosen : node.otherwise);
      case 'subscript':
      case 'attribute':
        if ((await valueOf(node.target, this.scope)).kind !== 'tensor') return unknown;
        return this.rearranged(node.target, (target) => ({ ...node, target }));
      case 'call': {
        const { callee, args } = node;
        const isMethod = callee.type === 'attribute' && !isModule(callee.target.text, this.scope);
        const name = calleeName(node)!;
        return this.call(ALIASES.get(name) ?? name, isMethod ? [{ value: callee.target }, ...args] : args, node);
      }
      default:
        return unknown;
    }
  }

  private async call(name: string, args: readonly Argument[], node: Node): Promise<Term> {
    const source = args[0]!.value;
    const on = (value: Node) => callOf(name, [{ value }, ...args.slice(1)], node);
    if (name in REARRANGEMENTS) return this.rearranged(source, on);
    if (name in CONTRACTIONS) return this.product(name, args);
    if (name in JOINS && 'items' in source) return this.joined(source.items, source, on);
    if (name === 'array') return this.of(source);
    if (isDType(name)) return apply('astype', await this.of(source), { literal: name });
    if (/^(sort|median|percentile|quantile)$/.test(name)) return this.ordered(name, args, node);
    const [positional, keywords] = [[] as Term[], {} as Record<string, Term>];
    for (const { keyword, value } of args) {
      if (keyword) keywords[SYNONYMS.get(keyword) ?? keyword] = await this.of(value);
      else positional.push(await this.of(value));
    }
    return { function: name, positional, keywords };
  }

  private async rearranged(source: Node, rebuild: (positions: Node) => Node): Promise<Term> {
    const { shape } = await arrayOf(source, this.scope);
    return take(await this.of(source), fromTensor(await picksOf(source, shape, rebuild, this.scope)));
  }

  private async joined(parts: readonly Node[], list: Node, rebuild: (positions: Node) => Node): Promise<Term> {
    const [terms, positions] = [[] as Term[], [] as Value[]];
    let first = 0;
    for (const part of parts) {
      const array = await arrayOf(part, this.scope);
      terms.push((await hasVariable(part)) ? await this.of(part) : { tensor: await dense(array) });
      positions.push(tensorValue(await dense(positionsIn(array.shape, first))));
      first += elementCount(array.shape);
    }
    return take(apply('join', ...terms), await withStandIn(sequenceOf('list', positions), list, rebuild, this.scope));
  }

  /** Matrices go to the framework's product. Any other is spelled out as a sum of products. */
  private async product(name: string, args: readonly Argument[]): Promise<Term> {
    const [positional, keywords] = [[] as Operand[], [] as [string, Operand][]];
    const factors: Term[] = [];
    const ranks: number[] = [];
    for (const [i, { keyword, value }] of args.entries()) {
      let operand = toOperand(await valueOf(value, this.scope), value.text);
      if (!keyword && (name === 'einsum' ? i > 0 : i < 2)) {
        const array = toArray(operand);
        factors.push((await hasVariable(value)) ? await this.of(value) : { tensor: await dense(array) });
        ranks.push(array.shape.length);
        operand = positionsIn(array.shape);
      }
      if (keyword) keywords.push([keyword, operand]);
      else positional.push(operand);
    }
    const areMatrices = ranks.every((rank) => (name === 'matmul' ? rank >= 2 : name === 'dot' && rank === 2));
    if (areMatrices) return apply('matmul', ...factors);
    const contraction = CONTRACTIONS[name]![1](bindArguments(name, FUNCTIONS.get(name)!, positional, keywords));
    const lined = lineUp(contraction);
    const terms = await Promise.all(lined.map((positions, i) => take(factors[i]!, positions)));
    const product = terms.reduce((left, right) => apply('multiply', left, right));
    const summed = [...lined[0]!.shape.keys()].slice(contraction.kept.length);
    return summed.length > 0 ? apply('sum', product, { literal: summed }) : product;
  }

  /** The same call on the elements' ranks tells which elements it takes. A quantile lies between two. */
  private async ordered(name: string, [first, ...rest]: readonly Argument[], node: Node): Promise<Term> {
    const source = first!.value;
    const x = tensorValue(await dense(await arrayOf(source, this.scope)));
    const of = (text: string, names: [string, Value][]) =>
      valueOf(parseExpression(text).root, withNames(this.scope, new Map([['x', x], ...names])));
    const order = await of('argsort(x, axis=None)', []);
    const ranks = await of('argsort(order).reshape(x.shape)', [['order', order]]);
    const term = await this.of(source);
    const picked = async (call: string, args: readonly Argument[]) => {
      const found = await withStandIn(ranks, source, (value) => callOf(call, [{ value }, ...args], node), this.scope);
      const names: [string, Value][] = [
        ['order', order],
        ['found', tensorValue(await dense(found))],
      ];
      const [positions, values] = [await of('order[found]', names), await of('x.flatten()[order[found]]', names)].map(
        (value) => toArray(toOperand(value, node.text)),
      );
      return { term: await take(term, cast(positions!, 'int32')), values: values! };
    };
    if (name === 'sort') return (await picked(name, rest)).term;
    const given = (text: string): Node => parseExpression(text).root;
    const args = [...(name === 'median' ? [{ value: given('50') }] : []), ...rest];
    const bound = (method: string) =>
      picked(name === 'median' ? 'percentile' : name, [
        ...args.filter(({ keyword }) => keyword !== 'method'),
        { keyword: 'method', value: given(`'${method}'`) },
      ]);
    const [low, high] = [await bound('lower'), await bound('higher')];
    const gap = binary('subtract', high.values, low.values);
    const past = binary('subtract', await arrayOf(node, this.scope), low.values);
    const share = cast(where(gap, binary('divide', past, gap), scalar(0.5)), gap.dtype);
    const step = apply('multiply', apply('subtract', high.term, low.term), { tensor: await dense(share) });
    return apply('add', low.term, step);
  }
}
