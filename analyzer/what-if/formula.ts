/** The new value of a tensor as a function of the graph's values, so that it follows them and can be differentiated. */
import { UserError } from '../common/errors';
import type { Literal } from '../run/graph';
import { elementCount, formatShape, isTrue, tensorValue } from '../tensor';
import type { DenseTensor, DType, Scope, Shape, Value } from '../tensor';
import { cast, checkResultSize, fromBlock, fromTensor, toTensor, type LazyArray } from '../tensor/arrays/array';
import { broadcastTo } from '../tensor/arrays/views';
import type { Cells } from '../tensor/blocks';
import { isComplex, isFloat } from '../tensor/dtype';
import { SYNONYMS } from '../tensor/expression/calls';
import { isModule } from '../tensor/expression/evaluate';
import { toArray, toOperand } from '../tensor/expression/operands';
import type { Node } from '../tensor/expression/syntax';
import type { Term } from './runner';
import { calleeName, mapParts, placeholder, valueOf, withNames } from './syntax';
import { isDense } from './tensors';

/** Variable 0 is the tensor that is set, as it was before. */
export const variableName = (index: number): string => `$${index}`;
const POSITIONS = '$positions';

const OPERATORS: Readonly<Record<string, string>> = {
  '+': 'add',
  '-': 'subtract',
  '*': 'multiply',
  '/': 'divide',
  '**': 'power',
};
const REARRANGES = /^(reshape|transpose|flatten|ravel|squeeze|array|asnumpy)$/;

/** A tensor of that shape whose elements count from 0. Indexing it tells which elements an index picks. */
async function positionsIn(shape: Shape): Promise<Value> {
  checkResultSize(shape, 4);
  const counting = new Float64Array(elementCount(shape)).map((_, i) => i);
  return tensorValue(await toTensor(fromBlock(counting, 'int32', shape)));
}

const arrayOf = async (node: Node, scope: Scope): Promise<LazyArray> =>
  toArray(toOperand(await valueOf(node, scope), node.text));

const whole = (array: LazyArray) => array.take({ start: 0, length: elementCount(array.shape) });

function literalOf(value: Value): Literal {
  if (value.kind === 'sequence') return value.items.map(literalOf);
  return value.kind === 'constant' ? value.value : value.kind === 'object' ? value.label : null;
}

export class Formula {
  /**
   * `value` and `part` name the graph's values by `variableName`, and everything else as `scope` has it. `part`, if
   * given, indexes variable 0 and picks the elements to set.
   */
  constructor(
    private readonly value: Node,
    private readonly part: Node | undefined,
    private readonly scope: Scope,
  ) {}

  /** In the type and shape of variable 0. */
  async compute(variables: readonly DenseTensor[]): Promise<LazyArray> {
    const scope = this.scopeWith(variables);
    const before = variables[0]!;
    const value = await arrayOf(this.value, scope);
    if (!this.part) return this.fit(value, before.dtype, before.shape);
    const positions = await this.picked(this.part, before, scope);
    const [cells, part]: Cells[] = [
      whole(fromTensor(before)).slice(),
      whole(this.fit(value, before.dtype, positions.shape)),
    ];
    const places = isComplex(before.dtype) ? 2 : 1;
    for (const [i, position] of whole(fromTensor(positions)).entries()) {
      for (let k = 0; k < places; k++) cells![Number(position) * places + k] = part![i * places + k]!;
    }
    return fromBlock(cells as Float64Array, before.dtype, before.shape);
  }

  /** The same computation for the framework, and the variables that have a say in it. */
  async term(variables: readonly DenseTensor[]): Promise<{ term: Term; used: Set<number> }> {
    const scope = this.scopeWith(variables);
    const used = new Set<number>();
    const value = await this.termOf(this.value, scope, used);
    if (!this.part) return { term: value, used };
    const tensor = await this.picked(this.part, variables[0]!, scope);
    return { term: { function: 'put', positional: [{ variable: 0 }, { tensor }, value] }, used: used.add(0) };
  }

  private scopeWith(variables: readonly DenseTensor[]): Scope {
    return withNames(this.scope, new Map(variables.map((tensor, i) => [variableName(i), tensorValue(tensor)])));
  }

  private fit(value: LazyArray, dtype: DType, shape: Shape): LazyArray {
    const fits =
      value.shape.length <= shape.length &&
      value.shape.every((size, i) => [1, shape.at(i - value.shape.length)].includes(size));
    if (fits) return broadcastTo(cast(value, dtype), shape);
    throw new UserError(
      `${this.value.text} has shape ${formatShape(value.shape)}, which does not fit ${formatShape(shape)}. ` +
        'A compiled graph keeps its shapes.',
    );
  }

  /** Evaluates a chain of subscripts with the positions of `source` in place of the tensor at its root. */
  private async picked(chain: Node, source: { shape: Shape }, scope: Scope): Promise<DenseTensor> {
    const onPositions = (node: Node): Node =>
      node.type === 'subscript' ? { ...node, target: onPositions(node.target) } : placeholder(POSITIONS, node);
    return this.positions(onPositions(chain), source.shape, scope);
  }

  private async positions(node: Node, shape: Shape, scope: Scope): Promise<DenseTensor> {
    const array = await arrayOf(node, withNames(scope, new Map([[POSITIONS, await positionsIn(shape)]])));
    return (await toTensor(array)) as DenseTensor;
  }

  private async termOf(node: Node, scope: Scope, used: Set<number>): Promise<Term> {
    const value = await valueOf(node, scope);
    const tensor = value.kind === 'tensor' ? value.read() : undefined;
    if (!isDense(tensor)) return { literal: literalOf(value) };
    if (!isFloat(tensor.dtype) || !(await hasVariable(node))) return { tensor };
    const inner = (part: Node) => this.termOf(part, scope, used);
    const take = async (source: Node, rebuild: (positions: Node) => Node): Promise<Term> => {
      const { shape } = await arrayOf(source, scope);
      const picks = await this.positions(rebuild(placeholder(POSITIONS, source)), shape, scope);
      return { function: 'take', positional: [await inner(source), { tensor: picks }] };
    };
    switch (node.type) {
      case 'name':
        used.add(Number(node.name.slice(1)));
        return { variable: Number(node.name.slice(1)) };
      case 'unary':
        return { function: node.operator === '-' ? 'negative' : 'positive', positional: [await inner(node.operand)] };
      case 'binary':
        return {
          function: OPERATORS[node.operator] ?? node.operator,
          positional: [await inner(node.left), await inner(node.right)],
        };
      case 'conditional':
        return inner((await isTrue(await valueOf(node.test, scope))) ? node.chosen : node.otherwise);
      case 'subscript':
      case 'attribute':
        return take(node.target, (target) => ({ ...node, target }));
      case 'call': {
        const name = calleeName(node)!;
        const { callee } = node;
        const isMethod = callee.type === 'attribute' && !isModule(callee.target.text, scope);
        const args = isMethod ? [{ value: callee.target }, ...node.args] : node.args;
        if (REARRANGES.test(name)) {
          const plain: Node = { type: 'name', name, text: name };
          return take(args[0]!.value, (value) => ({ ...node, callee: plain, args: [{ value }, ...args.slice(1)] }));
        }
        const [positional, keywords] = [[] as Term[], {} as Record<string, Term>];
        for (const { keyword, value } of args) {
          if (keyword) keywords[SYNONYMS.get(keyword) ?? keyword] = await inner(value);
          else positional.push(await inner(value));
        }
        return { function: name, positional, keywords };
      }
      default:
        return { function: node.text, positional: [] };
    }
  }
}

async function hasVariable(node: Node): Promise<boolean> {
  let found = node.type === 'name' && /^\$\d+$/.test(node.name);
  await mapParts(node, async (part) => {
    found ||= await hasVariable(part);
    return part;
  });
  return found;
}
