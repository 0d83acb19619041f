import type { Pass } from '../../run/graph';
import type { Launch } from '../../run/run';
import type { Difference } from '../../tensor/difference';
import type { Reading } from '../../tensor/types';

/** A place in one of the two runs. The line is the recorded one where source mapping has none. */
export interface OperatorLocation {
  readonly launch: Launch;
  readonly file?: string;
  readonly line?: number;
  readonly instance?: string;
  readonly code?: string;
}

export type Outcome =
  /** `drifts`: beyond the tolerance, but no further than the rounding differences in its inputs explain. */
  | { readonly state: 'agrees' | 'drifts' | 'differs'; readonly difference?: Difference }
  /** The two cannot be set side by side, or have types that differ. */
  | { readonly state: 'shape' | 'dtype'; readonly difference?: Difference }
  | { readonly state: 'unread'; readonly reason: string; readonly damaged: boolean; readonly difference?: undefined };

/** A value of the run beside the baseline's. */
export interface ComparedValue {
  /** The variable, weight or operator. */
  readonly name: string;
  readonly place: OperatorLocation;
  readonly baselinePlace: OperatorLocation;
  readonly reading: Reading;
  readonly baselineReading: Reading;
  readonly outcome: Outcome;
}

/** A difference that was not inherited. */
export interface Divergence {
  /** `data` and `weights` came into the call different. The others were computed from values that agree. */
  readonly kind: 'data' | 'weights' | 'computation' | 'shape' | 'dtype';
  readonly step: number;
  readonly rank: number;
  readonly pass: Pass | 'input';
  /** Where the cause lies, which is before the value if code was put in or taken out. */
  readonly place: OperatorLocation;
  /** The same in the baseline's source. */
  readonly baseline: OperatorLocation;
  /** The run has no line like that at `baseline`. */
  readonly isEdited?: boolean;
  readonly value: ComparedValue;
  /** False when something that it was computed from could not be compared. */
  readonly certain: boolean;
  readonly reason: string;
}

export interface Unpaired {
  readonly side: 'run' | 'baseline';
  readonly name: string;
  readonly place: OperatorLocation;
}

/** The lists are in replay order. */
export interface StepComparison {
  readonly step: number;
  readonly rank: number;
  readonly values: readonly ComparedValue[];
  readonly divergences: readonly Divergence[];
  readonly unpaired: readonly Unpaired[];
}

export interface Comparison {
  /** The first step that diverges, in its first such rank, or else the last that was compared. */
  readonly shown: StepComparison;
  /** The values that were compared in all steps up to that one, and those among them that differ or drift. */
  readonly paired: number;
  readonly differing: number;
  readonly drifting: number;
  readonly steps: readonly number[];
  /** What could not be compared, as sentences. */
  readonly gaps: readonly string[];
  /** False if a damaged file may hide a divergence. */
  readonly complete: boolean;
}
