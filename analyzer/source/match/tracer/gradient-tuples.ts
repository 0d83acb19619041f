/** The gradients that a differentiated function returns for weights, as the values that those weights are updated from. */
import type { Journal } from '../../interpret/journal';
import type { Abstract, Sequence, Traced, WeightList } from '../../interpret/model';
import { sequence, weightsIn } from '../../interpret/values';
import type { WeightLists } from '../context';
import type { Wire } from '../flow';
import { NO_NODE } from '../options/holes';
import { standing, traced } from '../traced';

export const GRADIENTS = 'it holds gradients, which grad(x) gives one at a time';
export const FROM_GRADIENTS = 'library code made it from the gradients, and no operator shows which value it is';

export class GradientTuples {
  private readonly listedWeights: Wire[] = [];
  /** For each gradient call, the weights that it is known to be for. */
  private readonly calls: (readonly Wire[] | undefined)[] = [];

  /** Without `lists`, only their readers can show which values the gradients are. */
  constructor(
    private readonly lists: WeightLists | undefined,
    private readonly journal: Journal,
    private readonly add: (value: Traced) => Traced,
  ) {}

  listed(list: WeightList): Sequence | undefined {
    const wires = this.lists?.order(list);
    for (const wire of wires ?? []) this.journal.push(this.listedWeights, wire);
    const weight = (wire: Wire): Traced => this.add(traced({ options: [standing(wire, true)], reason: NO_NODE }));
    return wires && sequence('tuple', wires.map(weight));
  }

  /** The weights must have been lifted. Absent if their number is not known. */
  of(given: Abstract): Abstract | undefined {
    const list = weightsIn(given);
    const weights = list ? this.listed(list) : given;
    const items =
      weights?.kind === 'traced'
        ? [weights]
        : weights?.kind === 'sequence' && !weights.open
          ? weights.items
          : undefined;
    const wires = items?.map(weightOf);
    this.journal.push(this.calls, wires?.every((wire) => wire !== undefined) ? wires : undefined);
    const gradients = wires?.map((weight) => this.add(traced({ ...this.gradientOf(weight), reason: GRADIENTS })));
    return weights?.kind === 'traced' ? gradients?.[0] : gradients && sequence('tuple', gradients);
  }

  /** Whether what was given out still holds once the whole call is known. An update shows only one of a weight's gradients. */
  holds(): boolean {
    if (!this.lists) return true;
    const known = this.calls.flatMap((wires) => wires ?? []);
    const isRepeated = new Set(known).size < known.length || (known.length > 0 && this.calls.includes(undefined));
    return (
      !isRepeated && (this.listedWeights.length === 0 || this.lists.cover(new Set([...this.listedWeights, ...known])))
    );
  }

  private gradientOf(weight: Wire | undefined): Partial<Traced> {
    const { shape, dtype } = weight ?? {};
    if (weight && this.lists?.isIdle(weight)) return { open: 'constant', fill: 0, shape, dtype };
    const wire = weight && this.lists?.gradientOf(weight);
    return wire ? { options: [standing(wire, true)], isPresumed: true } : { open: 'gradient', shape };
  }
}

function weightOf(value: Abstract): Wire | undefined {
  const [only, other] = value.kind === 'traced' ? value.options : [];
  return !other && only?.held.wire.op.node.kind === 'weight' ? only.held.wire : undefined;
}
