/** What a reader must be told of a recording whose steps are second runs. */
import { listed, plural } from '../../common/text';
import type { Rewind, Symptom } from '../../run/run';

/** `option` words the choice of some steps. */
export function symptomText(
  { step, tensors, failure }: Symptom,
  option = (steps: string) => `--steps ${steps}`,
): string {
  if (tensors.length === 0) return `step ${step} is not whole, since ${failure}`;
  return (
    `step ${step} left NaN or Inf in ${listed(tensors)}, but ${failure ?? 'a second run of it did not'}. ` +
    `To record it as it happens, add ${option(`${Math.max(0, step - 2)}-${step}`)}`
  );
}

export function differenceOf({ differing }: Rewind): string[] {
  if (differing.length === 0) return [];
  const steps = `${plural(differing.length, 'step')} ${listed(differing)}`;
  return [`the second run that recorded ${steps} gave other numbers than the training, as dropout or rounding can`];
}

export function doubtsOf(rewind: Rewind): string[] {
  const { unexplained, standstill } = rewind;
  const still = `no weight was trained from step ${standstill} on, so a NaN there would not have shown. To test every value, add --steps all`;
  return [
    ...differenceOf(rewind),
    ...(standstill === undefined ? [] : [still]),
    ...unexplained.map((one) => symptomText(one)),
  ];
}

export function isRewind(value: Partial<Rewind> | null): boolean {
  const { differing, unexplained } = value ?? {};
  const isSymptom = (one?: Partial<Symptom>) => Number.isInteger(one?.step) && Array.isArray(one?.tensors);
  const areLists = Array.isArray(differing) && Array.isArray(unexplained);
  return (
    Number.isInteger(value?.standstill ?? 0) &&
    areLists &&
    differing.every(Number.isInteger) &&
    unexplained.every(isSymptom)
  );
}
