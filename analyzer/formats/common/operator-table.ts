/** A framework's operator rules, by the names of the calls. */
import type { OperatorRule } from '../../run/dialect';

type Extras = Omit<OperatorRule, 'form' | 'types'>;

/** `ReduceSum`, `reduce_sum` and `__sum__` would all be one name. */
const plain = (name: string): string => name.toLowerCase().replaceAll('_', '');

export class OperatorTable {
  private readonly rules = new Map<string, OperatorRule>();

  /** `variants` gives the node types that one listed type stands for. */
  constructor(private readonly variants: (type: string) => string[]) {}

  /** Names and types are lists, divided by spaces. */
  define(names: string, form: OperatorRule['form'], types = '', extras: Extras = {}): void {
    const rule = { form, types: types ? types.split(' ').flatMap(this.variants) : undefined, ...extras };
    for (const name of names.split(' ')) this.rules.set(plain(name), rule);
  }

  commutative(names: string, types: string, extras: Extras = {}): void {
    this.define(names, 'binary', types, { mirror: names.split(' ')[0], anyOrder: true, ...extras });
  }

  get(name: string): OperatorRule | undefined {
    return this.rules.get(plain(name));
  }
}
