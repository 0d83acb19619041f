import type { Pass } from '../../run/graph';
import type { Launch } from '../../run/run';
import type { Visit } from '../../source';
import type { Difference } from '../../tensor/difference';
import type { Reading } from '../../tensor/types';

export interface SourceLine {
  readonly file: string;
  readonly line: number;
  readonly code?: string;
}

/** A place in one of the two runs. The line is the recorded one where source mapping has none. */
export interface OperatorLocation extends Partial<SourceLine> {
  /** The operator that a replay stops at for it. */
  readonly launch: Launch;
  /** Set where the line itself is meant, which may have no operator. */
  readonly visit?: Visit;
  /** Only a recorded stack supports the line. */
  readonly isGuess?: boolean;
  readonly instance?: string;
}

/** An argument of a constructor, an attribute or a global variable that differs. Values are as Python writes them. */
export interface Setting {
  readonly name: string;
  readonly value: string;
  readonly baselineValue: string;
  readonly owner?: {
    readonly className: string;
    readonly path?: string;
    readonly role?: 'optimizer' | 'loss';
    readonly madeAt?: SourceLine;
    readonly baseline?: SourceLine;
  };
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
  /**
   * `data` and `weights` came into the call different. The others were computed from values that agree: for `setting`
   * by the framework's own code, and for `gradient` along another path back from the loss.
   */
  readonly kind: 'data' | 'weights' | 'computation' | 'shape' | 'dtype' | 'setting' | 'gradient';
  readonly step: number;
  readonly rank: number;
  readonly pass: Pass | 'input';
  /** Where the cause lies, which is before the value if code was put in or taken out. */
  readonly place: OperatorLocation;
  /** The same in the baseline's source. */
  readonly baseline: OperatorLocation;
  /** How the source at `place` differs from that at `baseline`. `flow`: the same code took another way from there. */
  readonly edit?: 'changed' | 'inserted' | 'removed' | 'flow';
  readonly settings?: readonly Setting[];
  readonly value: ComparedValue;
  /** False when the cause may lie elsewhere. The reason then says why. */
  readonly certain: boolean;
  readonly reason: string;
}

/** Why a place may not be the cause. */
export type Doubt = 'unread' | 'magnified' | 'candidates';

export type Finding = Omit<Divergence, 'reason' | 'certain' | 'step' | 'rank'> & {
  readonly settings: readonly Setting[];
  readonly doubt?: Doubt;
  /** Set for a weight that one side leaves as it is. */
  readonly onlyUpdatedIn?: 'run' | 'baseline';
};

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
  /** The settings that differ, whether or not they changed a value. */
  readonly settings?: readonly Setting[];
  /** False if a damaged file, or drift between runs of different code, may hide a divergence. */
  readonly complete: boolean;
}
