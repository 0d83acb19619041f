/** What a function of the language is. */
import type { LazyArray } from '../../arrays/array';
import { normalizeAxis } from '../../arrays/views';
import type { SequenceValue } from '../../value';
import { constant, isNone, type Operand, toArray, toInteger, toValue, truth } from '../operands';

/** A call's arguments by parameter name. */
export class Call {
  constructor(
    private readonly values: ReadonlyMap<string, Operand>,
    /** What a parameter `...name` has collected. */
    readonly rest: readonly Operand[],
    readonly signal?: AbortSignal,
  ) {}

  /** The first argument of nearly every function. */
  get x(): LazyArray {
    return this.array('x');
  }

  has(name: string): boolean {
    return this.values.has(name);
  }

  operand(name: string): Operand {
    return this.values.get(name) ?? constant(null);
  }

  array(name: string): LazyArray {
    return toArray(this.operand(name));
  }

  /** Undefined when the argument is absent or None. */
  optional<T>(name: string, convert: (operand: Operand) => T): T | undefined {
    const operand = this.operand(name);
    return isNone(operand) ? undefined : convert(operand);
  }

  flag(name: string): boolean {
    return truth(this.operand(name));
  }

  /** An axis of `x`, counted from 0. Undefined for None. */
  axis(otherwise?: number, name = 'axis'): number | undefined {
    const axis = this.has(name) ? this.optional(name, toInteger) : otherwise;
    return axis === undefined ? undefined : normalizeAxis(axis, this.x.shape.length);
  }

  async sequence(type: SequenceValue['type'], operands: readonly Operand[]): Promise<SequenceValue> {
    const items = [];
    for (const operand of operands) items.push(await toValue(operand, this.signal));
    return { kind: 'sequence', type, items };
  }
}

export interface Builtin {
  /**
   * Parameter names. `name?` is optional, and those after `*` need a keyword. `*name` makes a tuple of the remaining
   * arguments, which are integers, and `...name` collects any.
   */
  readonly parameters: readonly string[];
  run(call: Call): Operand | Promise<Operand>;
}

export type Builtins = Readonly<Record<string, Builtin>>;

export const define = (parameters: string, run: Builtin['run']): Builtin => ({
  parameters: parameters.split(' '),
  run,
});

export const eachOf = <Name extends string>(table: Record<Name, unknown>, make: (name: Name) => Builtin): Builtins =>
  Object.fromEntries((Object.keys(table) as Name[]).map((name) => [name, make(name)]));
