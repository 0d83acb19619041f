/** Compares two sets of weights: those of two checkpoints, or a checkpoint's and a step's. */
import { UserError } from '../../../common/errors';
import type { Weight, Weights } from '../../../run/weights';
import type { Tolerance } from '../../../tensor/difference';
import { both, type Both } from '../sides';
import { matched } from '../structure';
import { measureWeights, type Profile, profileOf, type WeightOutcome } from './measure';

export { weightsOfStep } from './of-step';

/** A weight that at least one side has. */
export interface ComparedWeight {
  readonly names: Both<string | undefined>;
  readonly weights: Both<Weight | undefined>;
  readonly profiles: Both<Profile | undefined>;
  /** Absent unless both have it. */
  readonly outcome?: WeightOutcome;
}

/** `blocks.0.fc.` and `weight`. */
const split = (name: string): [layer: string, member: string] => {
  const at = Math.max(name.lastIndexOf('.'), name.lastIndexOf('/')) + 1;
  return [name.slice(0, at), name.slice(at)];
};

const endsOf = (name: string): string[] => [
  name,
  ...[...name.matchAll(/[./]/g)].map(({ index }) => name.slice(index + 1)),
];

/** In the baseline's order, and then what only the other side has. */
export async function compareWeights(sets: Both<Weights>, tolerance: Tolerance): Promise<ComparedWeight[]> {
  const profiles = both(() => new Map<string, Profile>());
  for (const [side, weights] of sets.entries())
    for (const [name, weight] of weights) profiles[side]!.set(name, await profileOf(weight));

  const left = both((side) => new Set(sets[side].keys()));
  const ownNames = new Map<string, string>();
  const weightsOf = (names: Both<string>) => both((side) => sets[side].get(names[side])!);
  const pair = (found: readonly Both<string>[]): void => {
    for (const [own, other] of found)
      if (left[0].has(own) && left[1].delete(other) && left[0].delete(own)) ownNames.set(other, own);
  };
  const alone = (keyOf: (name: string, isOwn: boolean) => string) => matched([...left[0]], [...left[1]], keyOf);
  pair(alone((name) => name));

  // A wrapper puts its name in front.
  const within = (name: string, others: Set<string>): string => endsOf(name).find((end) => others.has(end)) ?? name;
  pair(alone((name, isOwn) => within(name, left[Number(isOwn)]!)));

  // Equal elements show a new name, unless other weights have them too.
  const alike = alone((name, isOwn) => profiles[Number(!isOwn)]!.get(name)!.key ?? `${isOwn} ${name}`);
  const trials = await measureWeights(alike.map(weightsOf), tolerance);
  const isVaried = (name: string): boolean => !/ (\S+) \1$/.test(profiles[0].get(name)!.key ?? '');
  const equal = alike.filter(([own], i) => trials[i]!.maxAbsError === 0 && isVaried(own));
  pair(equal);

  // The other weights of a renamed layer go with it.
  const layers = new Map(equal.map(([own, other]) => [split(own)[0], split(other)[0]]));
  pair(
    alone((name, isOwn) => {
      const [layer, member] = split(name);
      return (isOwn ? (layers.get(layer) ?? layer) : layer) + member;
    }),
  );
  if (ownNames.size === 0) throw new UserError('The two have nothing in common: no weight of one is in the other.');

  const paired = [...ownNames].map(([other, own]): Both<string> => [own, other]);
  const measured = await measureWeights(paired.map(weightsOf), tolerance);
  const outcomes = new Map(paired.map(([own], i) => [own, measured[i]]));
  const rows = [
    ...[...sets[1].keys()].map((name) => [ownNames.get(name), name] as const),
    ...[...left[0]].map((name) => [name, undefined] as const),
  ];
  const of = <T>(maps: Both<ReadonlyMap<string, T>>, names: Both<string | undefined>) =>
    both((side) => (names[side] === undefined ? undefined : maps[side].get(names[side])));
  return rows.map((names) => ({
    names,
    weights: of(sets, names),
    profiles: of(profiles, names),
    outcome: names[0] === undefined ? undefined : outcomes.get(names[0]),
  }));
}
