/** Turns the weights and constants of the script's set-up into tensors, when the compiled code first uses them. */
import type { Journal } from '../../interpret/journal';
import type { Abstract, Traced } from '../../interpret/model';
import type { Context } from '../context';
import { constantObject } from '../settings/constants';
import { standing, traced } from '../traced';

export const FOLDED = 'it does not depend on the inputs, so the compiler computed it in advance';

export class Lifter {
  readonly lifted = new Map<Abstract, Traced>();

  constructor(
    private readonly context: Context,
    private readonly journal: Journal,
    private readonly add: (value: Traced) => Traced,
  ) {}

  lift(value: Abstract): Abstract {
    if (value.kind === 'sequence' && !value.chain) {
      const items = value.items.map((item) => this.lift(item));
      return items.some((item, i) => item !== value.items[i]) ? { ...value, items } : value;
    }
    if (value.kind !== 'object' && value.kind !== 'unknown') return value;
    const role =
      value.kind === 'object' ? this.context.dialect.role(value.path)?.replace('weight-list', 'weight') : undefined;
    const mayBeNamed = role === 'weight' || (value.kind === 'unknown' && value.owners.length > 0);
    const wires = mayBeNamed ? this.context.weights.named(value) : [];
    if (wires.length === 0 && role !== 'weight' && role !== 'tensor') return value;
    let made = this.lifted.get(value);
    if (!made) {
      const options = wires.map((wire) => standing(wire, true));
      const fields =
        role === 'weight' ? this.context.strategy.unnamedWeight : { open: 'constant' as const, reason: FOLDED };
      made = this.add(
        wires.length
          ? traced({ options, reason: 'several weights have such a name' })
          : traced({ ...fields, ...constantObject(value, this.context.dialect) }),
      );
      this.lifted.set(value, made);
      this.journal.onUndo(() => this.lifted.delete(value));
    }
    return made;
  }
}
