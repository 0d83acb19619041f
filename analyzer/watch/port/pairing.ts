/** Pairs the weights of a port with those of its reference: by where they stand in the network, and then by name. */
import { listed } from '../../common/text';
import type { Step } from '../../run/run';
import { type Layout, weightLayout } from './layouts';
import { familyOf, readersOf } from './operators';
import { mainWeight, type Unit, unitsOf, type Weight } from './units';

/** The reference's name for a layer or a weight of the port. */
export type Mapping = Readonly<Record<string, string>>;

export interface WeightPair {
  readonly own: Weight;
  readonly theirs: Weight;
  readonly layout: Layout;
}

export interface Pairing {
  readonly units: { readonly own: readonly Unit[]; readonly theirs: readonly Unit[] };
  /** By the port's unit. */
  readonly partners: ReadonlyMap<Unit, Unit>;
  readonly weights: readonly WeightPair[];
  readonly unpaired: { readonly own: readonly Weight[]; readonly theirs: readonly Weight[] };
  /** The port's units that could each be one of several. They are not paired. */
  readonly ambiguous: readonly { readonly unit: Unit; readonly candidates: readonly Unit[] }[];
  readonly isChannelsLast: boolean;
}

const PROJECTION = /^(?:to_?|w_?|linear_?|dense_?|fc_?|proj_?)?(q|k|v)(?:uery|ey|alue)?(?:_?(?:proj\w*|lin\w*|dense|layer|fc))?$/;

/** `q`, `query`, `wq` and `q_proj` are one name. */
function plainName({ name }: Unit, parts: number): string {
  const words = name.toLowerCase().split(/[./]/).slice(-parts);
  return words.map((word) => PROJECTION.exec(word.replace(/^_+/, ''))?.[1] ?? word.replaceAll('_', '')).join('.');
}

function kindOf(unit: Unit): string {
  const { run, node, shape } = mainWeight(unit);
  if (unit.weights.some(({ role }) => role === 'mean')) return 'statistics';
  const isTable = readersOf(node).some(({ type }) => /gather|embedding/i.test(type));
  return isTable ? 'table' : shape.length < 2 ? 'vector' : readersOf(node).some((one) => familyOf({ run, node: one }) === 'conv') ? 'conv' : 'matrix';
}

class Pairer {
  readonly partners = new Map<Unit, Unit>();
  readonly ambiguous: { unit: Unit; candidates: Unit[] }[] = [];
  private readonly free: Set<Unit>;

  constructor(
    private readonly own: readonly Unit[],
    private readonly theirs: readonly Unit[],
    private readonly isChannelsLast: boolean,
  ) {
    this.free = new Set(theirs);
  }

  pair(unit: Unit, partner: Unit): void {
    this.partners.set(unit, partner);
    this.free.delete(partner);
  }

  fits(unit: Unit, other: Unit): boolean {
    const kinds = [kindOf(unit), kindOf(other)];
    const isAlike = kinds[0] === kinds[1] || kinds.every((kind) => kind === 'conv' || kind === 'matrix');
    return isAlike && weightLayout(mainWeight(other), mainWeight(unit), this.isChannelsLast) !== undefined;
  }

  /** Each test only narrows the choice, so that one layer which the port lacks does not undo all that follow. */
  settle(unit: Unit): void {
    const [fitting, parents] = [[...this.free].filter((other) => this.fits(unit, other)), this.partnersAbove(unit)];
    const isBelow = (other: Unit) => (unit.parents.length === 0 ? other.parents.length === 0 : other.parents.some((one) => parents.includes(one)));
    const reached = Math.max(-1, ...parents.map(({ depth }) => depth));
    const later = fitting.filter(({ depth }) => depth > reached);
    const nearest = later.filter(({ depth }) => depth === Math.min(...later.map((one) => one.depth)));
    // A layer that only the port has must not take the place of one that comes after it.
    const isSpare = this.own.filter((one) => !this.partners.has(one) && nearest[0] && this.fits(one, nearest[0])).length > fitting.length;
    let candidates = fitting.some(isBelow) ? fitting.filter(isBelow) : isSpare ? [] : nearest;
    const rivals = this.own.filter((one) => one !== unit && !this.partners.has(one) && one.depth === unit.depth && one.parents[0] === unit.parents[0] && candidates.some((other) => this.fits(one, other)));
    let isContested = rivals.length >= candidates.length;
    const tests = [
      (one: Unit, other: Unit) => this.haveLikeChildren(one, other),
      ...[1, 2, 3].map((parts) => (one: Unit, other: Unit) => plainName(one, parts) === plainName(other, parts)),
    ];
    for (const test of tests) {
      const passing = candidates.filter((other) => test(unit, other));
      if ((candidates.length > 1 || isContested) && passing.length > 0) {
        candidates = passing;
        isContested &&= rivals.some((one) => passing.some((other) => test(one, other)));
      }
    }
    if (candidates.length === 1 && !isContested) this.pair(unit, candidates[0]!);
    else if (candidates.length > 0) this.ambiguous.push({ unit, candidates });
  }

  /** What the reference has in the place of the nearest units above that it has at all. */
  private partnersAbove({ parents }: Unit): Unit[] {
    return parents.flatMap((parent) => this.partners.get(parent) ?? this.ambiguous.find(({ unit }) => unit === parent)?.candidates ?? this.partnersAbove(parent));
  }

  private haveLikeChildren(unit: Unit, other: Unit): boolean {
    const [own, theirs] = [this.own.filter(({ parents }) => parents.includes(unit)), this.theirs.filter(({ parents }) => parents.includes(other))];
    return own.length === theirs.length && own.every((child) => theirs.some((one) => this.fits(child, one)));
  }
}

const owning = (units: readonly Unit[], name: string | undefined): Unit | undefined =>
  units.find((unit) => unit.name === name || unit.weights.some((weight) => weight.name === name));

/** What is wrong with a mapping, if anything. */
export function faultOfMapping({ units, partners }: Pairing, mapping: Mapping): string | undefined {
  for (const [name, theirName] of Object.entries(mapping)) {
    const [unit, other] = [owning(units.own, name), owning(units.theirs, theirName)];
    if (!unit || !other) {
      const [side, wanted, names] = unit ? ['reference', theirName, units.theirs] : ['script', name, units.own];
      return `the ${side} has no layer or weight "${wanted}". It has ${listed(names.map((one) => one.name))}`;
    }
    if (partners.get(unit) !== other) return `"${name}" cannot be "${theirName}": their shapes differ, or that is named twice`;
  }
  return undefined;
}

export function pairWeights(port: Step, reference: Step, mapping: Mapping = {}): Pairing {
  const [own, theirs] = [unitsOf(port), unitsOf(reference)];
  const [ownDialect, theirDialect] = [port.rank.dialect, reference.rank.dialect];
  const isChannelsLast = theirDialect.owns('tensorflow') && theirDialect !== ownDialect;
  const pairer = new Pairer(own, theirs, isChannelsLast);
  for (const [name, theirName] of Object.entries(mapping)) {
    const [unit, other] = [owning(own, name), owning(theirs, theirName)];
    if (unit && other && pairer.fits(unit, other) && ![...pairer.partners.values()].includes(other)) pairer.pair(unit, other);
  }
  for (const unit of own.toSorted((a, b) => a.depth - b.depth)) if (!pairer.partners.has(unit)) pairer.settle(unit);
  const { partners, ambiguous } = pairer;
  const weights = own.flatMap((unit) =>
    unit.weights.flatMap((weight) => {
      const other = partners.get(unit)?.weights.find(({ role }) => role === weight.role);
      const layout = other && weightLayout(other, weight, isChannelsLast);
      return layout ? { own: weight, theirs: other, layout } : [];
    }),
  );
  const paired = new Set(weights.flatMap((pair) => [pair.own, pair.theirs]));
  const left = (units: readonly Unit[]) => units.flatMap((unit) => unit.weights).filter((one) => !paired.has(one));
  return { units: { own, theirs }, partners, weights, unpaired: { own: left(own), theirs: left(theirs) }, ambiguous, isChannelsLast };
}
