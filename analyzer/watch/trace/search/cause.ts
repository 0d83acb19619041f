import type { Spot } from '../values/spots';
import type { Interest } from './focus';

/** A bad value, and what matters in it. */
export interface Cause extends Interest {
  readonly spot: Spot;
  /** What the dump lacks between the cause and its effect. */
  readonly gap?: string;
  /** Its effect may have come from only some of the elements that matter. */
  readonly mayBeDropped?: boolean;
}

export interface Causes {
  readonly causes: readonly Cause[];
  /** Whether the value went bad here, as far as the dump shows. It may have inherited bad elements too. */
  readonly fresh: boolean;
  /** Why a fresh value may yet have gone bad earlier. */
  readonly gap?: string;
  /** For a fresh weight or input, how it came in. */
  readonly entry?: string;
  /** For a fresh result, that its operator can make no bad value, and is only the first in the dump to hold it. */
  readonly onlyPassesOn?: boolean;
  /** For a fresh result, the unrecorded input that it must have had its bad elements from. */
  readonly input?: Spot;
}
