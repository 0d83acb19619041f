/** The new value of a tensor as a function of the graph's values, so that it follows them and can be differentiated. */
import { UserError } from '../common/errors';
import { elementCount, formatShape, tensorValue } from '../tensor';
import type { DenseTensor, DType, Scope, Shape } from '../tensor';
import { cast, fromBlock, fromTensor, type LazyArray } from '../tensor/arrays/array';
import { broadcastTo } from '../tensor/arrays/views';
import type { Cells } from '../tensor/blocks';
import { isComplex } from '../tensor/dtype';
import { withNames } from '../tensor/expression/evaluate';
import type { Node } from '../tensor/expression/syntax';
import type { Term } from './runner';
import { arrayOf, picksOf, Terms, variableName } from './terms';

const whole = (array: LazyArray) => array.take({ start: 0, length: elementCount(array.shape) });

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
    const terms = new Terms(scope);
    const value = await terms.of(this.value);
    const { used } = terms;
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
  private picked(chain: Node, source: { shape: Shape }, scope: Scope): Promise<DenseTensor> {
    const onRoot = (node: Node, root: Node): Node =>
      node.type === 'subscript' ? { ...node, target: onRoot(node.target, root) } : { ...root, text: node.text };
    return picksOf(chain, source.shape, (root) => onRoot(chain, root), scope);
  }
}
