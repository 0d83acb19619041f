import type { Missing, Reading } from '../../tensor/types';

/** One place that may hold a value. It gives undefined when it has nothing to say. */
export type Source = () => Reading | undefined;

/** The first source's value that is present. Failing that, the first report of damage, or else the first excuse. */
export function firstPresent(sources: Iterable<Source>, otherwise: Missing): Reading {
  let failure: Missing | undefined;
  for (const source of sources) {
    const reading = source();
    if (reading && reading.kind !== 'missing') return reading;
    if (reading && (!failure || (reading.damaged && !failure.damaged))) failure = reading;
  }
  return failure ?? otherwise;
}
