/**
 * Lists the trained weights of cells, and so the items of their gradient tuple. An optimizer updates its list from one
 * end to the other, so the graph gives the order. The order in which the cells hold their layers gives the direction.
 */
import { once } from '../../common/collections';
import type { Abstract, Owned, WeightList } from '../interpret/model';
import { numberOf } from '../interpret/values';
import type { Context, WeightLists } from '../match/context';
import { Weights } from '../match/evidence/weights';
import type { Op, Wire } from '../match/flow';
import { Gradients } from './gradients';

const lastUpdate = (weight: Wire): Op | undefined =>
  weight.readers.findLast(
    ({ node, operands }) => node.pass === 'optimizer' && node.overwrites.some((i) => operands[i]?.base === weight),
  );

export class TrainedWeights implements WeightLists {
  private readonly gradients: Gradients;
  private readonly everyWeight = once(() => new Weights(this.context.flow, true, () => true));
  /** The weights that a gradient of this call updates. */
  private readonly trained = once(() => new Set(this.context.weights.wires().filter((wire) => this.gradientOf(wire))));

  constructor(private readonly context: Pick<Context, 'flow' | 'weights' | 'dialect'>) {
    this.gradients = new Gradients(context.flow);
  }

  gradientOf(weight: Wire): Wire | undefined {
    return this.context.flow.runs.length === 1 ? this.gradients.ofWeight(weight) : undefined;
  }

  /** A list that has missed a weight would shift the rest, so the lists of a call must cover every update. */
  cover(listed: ReadonlySet<Wire>): boolean {
    return [...this.trained()].every((wire) => listed.has(wire));
  }

  /** An optimizer's own kernel also updates a weight that the forward pass never reads. An average is only assigned. */
  isIdle(weight: Wire): boolean {
    const update = lastUpdate(weight);
    if (!update || update.operands.length <= 2 || update.operands[0]?.base !== weight) return false;
    const isAlike = (other: Wire): boolean => lastUpdate(other)?.node.type === update.node.type;
    return weight.readers.every(({ node }) => node.pass === 'optimizer') && [...this.trained()].some(isAlike);
  }

  order({ cells, isOptimized, groups = 1 }: WeightList): Wire[] | undefined {
    const { training } = this.context.dialect;
    const seen = new Set<Abstract>();
    const held = cells.flatMap((cell) => this.holdersIn(cell, seen)).map((holder) => this.weightsOf(holder));
    if (!training || !held.every((wires) => wires !== undefined)) return undefined;
    const places = new Map<Wire, number>();
    for (const [place, wires] of held.entries()) {
      for (const wire of wires.filter((one) => !places.has(one))) {
        const isFrozen = isOptimized && !lastUpdate(wire);
        if (this.trained().has(wire) || this.isIdle(wire)) places.set(wire, place);
        else if (!isFrozen && !training.statistic.test(wire.op.node.name)) return undefined;
      }
    }
    const updated = [...places.keys()].sort((a, b) => lastUpdate(a)!.id - lastUpdate(b)!.id);
    if (updated.length < 2) return updated.length === 1 ? updated : undefined;
    const breaksIn = (wires: readonly Wire[]): number =>
      wires.filter((wire, i) => {
        const [before = -1, place = 0, next] = [-1, 0, 1].map((offset) => places.get(wires[i + offset]!));
        const isBias = (one: Wire): boolean => training.bias.test(one.op.node.name);
        return before > place || (before < place && next === place && isBias(wire) && !isBias(wires[i + 1]!));
      }).length;
    // The cells' order can break only between groups. A group may be ordered in another way, so that takes a margin.
    const reversed = updated.toReversed();
    const [forwards, backwards] = [breaksIn(updated), breaksIn(reversed)];
    const isClear =
      Math.min(forwards, backwards) < groups && Math.max(forwards, backwards) >= groups + Number(groups > 1);
    return isClear ? (forwards < backwards ? updated : reversed) : undefined;
  }

  /** The framework's layers and the user's weights within a cell, in the order that it lists them. */
  private holdersIn(value: Abstract, seen: Set<Abstract>): Owned[] {
    if (!('owners' in value) || seen.has(value) || (value.kind === 'unknown' && value.weights)) return [];
    seen.add(value);
    const parts = partsOf(value);
    if (!parts) return this.isFrozen(value) ? [] : [value];
    const isOwn = (part: Abstract): boolean =>
      this.isWeight(part) || (part.kind === 'sequence' && part.items.some((item) => this.isWeight(item)));
    return [...parts.filter(isOwn), ...parts.filter((part) => !isOwn(part))].flatMap((part) =>
      this.holdersIn(part, seen),
    );
  }

  /** Absent if the names do not tell. Those of a weight that the forward pass does not read also fit its optimizer state. */
  private weightsOf(holder: Owned): Wire[] | undefined {
    const among = (weights: Weights): Wire[] =>
      this.isWeight(holder) ? weights.named(holder) : weights.wires().filter(({ op }) => weights.owns(holder, op.node));
    const [read, every] = [among(this.context.weights), among(this.everyWeight())];
    const isOwn = read.length > 0 && read.every((wire) => every.includes(wire));
    const wires = [...(isOwn ? read : []), ...every.filter((wire) => this.isIdle(wire))];
    if (this.isWeight(holder)) return wires.length === 1 ? wires : undefined;
    return wires.length > 0 || every.length === 0 ? wires : undefined;
  }

  private isWeight(value: Abstract): boolean {
    return value.kind === 'object' && this.context.dialect.role(value.path) === 'weight';
  }

  private isFrozen(value: Owned): boolean {
    return (
      value.kind === 'object' &&
      numberOf(value.keywords.get('requires_grad') ?? (this.isWeight(value) ? value.args[2] : undefined)) === 0
    );
  }
}

/** What a container of the user's holds, in order. Absent where only the names of weights can tell. */
function partsOf(value: Owned): Abstract[] | undefined {
  if (value.kind === 'instance')
    return [...(value.base?.kind === 'sequence' ? [value.base] : []), ...value.attributes.values()];
  if (value.kind === 'sequence') return value.open ? undefined : [...value.items];
  if (value.kind === 'mapping') return value.open ? undefined : [...value.entries.values()];
  return value.kind === 'object' && value.attributes.size > 0 ? [...value.attributes.values()] : undefined;
}
