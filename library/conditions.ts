/** The nine conditions. One with several thresholds hits when any of them is passed. */
import { UserError } from '../analyzer/common/errors';
import { formatNumber } from '../analyzer/tensor/format';
import { type Condition, type ConditionName, parametersOf, requireComplete } from '../analyzer/watch/conditions';
import { SETTING_DEFAULTS } from '../analyzer/watch/conditions';
import { requireKnown } from './options';

const camelCase = (name: string): string => name.replace(/_(.)/g, (_, letter: string) => letter.toUpperCase());

export abstract class ConditionBase {
  /** Such as `TensorTooLarge`. */
  readonly name: string;
  readonly conditionId: number;
  /** The names of all the parameters, as `paramDict` spells them. */
  readonly paramNames: readonly string[];
  /** The parameters that are set, under the names that `graphstep check --watch` takes, such as `max_gt`. */
  readonly paramDict: Readonly<Record<string, number>>;

  /** @internal */
  protected constructor(name: ConditionName, id: number, given: object) {
    const label = `${name}Condition`;
    this.name = name;
    this.conditionId = id;
    this.paramNames = [...parametersOf(name)];
    requireKnown(label, given, this.paramNames.map(camelCase));
    const defaults: Partial<Record<string, number>> = SETTING_DEFAULTS;
    const entries = this.paramNames.flatMap((parameter): [string, number][] => {
      const value = (given as Record<string, unknown>)[camelCase(parameter)] ?? defaults[parameter];
      if (value === undefined) return [];
      if (typeof value === 'number' && !Number.isNaN(value)) return [[parameter, value]];
      throw new UserError(`${camelCase(parameter)} of ${label} must be a number.`);
    });
    this.paramDict = Object.freeze(Object.fromEntries(entries));
    requireComplete(this.condition, label, camelCase);
  }

  /** @internal */
  get condition(): Condition {
    return { name: this.name as ConditionName, parameters: this.paramDict };
  }

  toString(): string {
    const items = Object.entries(this.paramDict).map(([name, value]) => `'${name}': ${formatNumber(value)}`);
    return `{${items.join(', ')}}`;
  }
}

/** Ascend marked the operator as having overflowed. Other devices write no such marks. */
export class OperatorOverflowCondition extends ConditionBase {
  constructor() {
    super('OperatorOverflow', 2, {});
  }
}

/** An element is NaN or infinite. */
export class TensorOverflowCondition extends ConditionBase {
  constructor() {
    super('TensorOverflow', 13, {});
  }
}

export class TensorTooLargeCondition extends ConditionBase {
  constructor(thresholds: { absMeanGt?: number; maxGt?: number; minGt?: number; meanGt?: number }) {
    super('TensorTooLarge', 15, thresholds);
  }
}

export class TensorTooSmallCondition extends ConditionBase {
  constructor(thresholds: { absMeanLt?: number; maxLt?: number; minLt?: number; meanLt?: number }) {
    super('TensorTooSmall', 16, thresholds);
  }
}

/** The percentage goes from 0 to 100. */
export class TensorAllZeroCondition extends ConditionBase {
  constructor(thresholds: { zeroPercentageGe: number }) {
    super('TensorAllZero', 17, thresholds);
  }
}

/** The ratio is `mean(abs(x - previous)) / (mean(abs(previous)) + epsilon)`. Epsilon defaults to 1e-9. */
export class TensorChangeAboveThresholdCondition extends ConditionBase {
  constructor(thresholds: { absMeanUpdateRatioGt: number; epsilon?: number }) {
    super('TensorChangeAboveThreshold', 18, thresholds);
  }
}

/** The ratio is that of `TensorChangeAboveThresholdCondition`. */
export class TensorChangeBelowThresholdCondition extends ConditionBase {
  constructor(thresholds: { absMeanUpdateRatioLt: number; epsilon?: number }) {
    super('TensorChangeBelowThreshold', 19, thresholds);
  }
}

/** NumPy's `allclose(x, previous, rtol, atol)` holds. The defaults are 1e-5 and 1e-8. */
export class TensorUnchangedCondition extends ConditionBase {
  constructor(tolerances: { rtol?: number; atol?: number } = {}) {
    super('TensorUnchanged', 20, tolerances);
  }
}

/** The percentage of elements in a range, from 0 to 100, or the distance from the smallest to the largest. */
export class TensorRangeCondition extends ConditionBase {
  constructor(thresholds: {
    rangeStartInclusive?: number;
    rangeEndInclusive?: number;
    rangePercentageLt?: number;
    rangePercentageGt?: number;
    maxMinLt?: number;
    maxMinGt?: number;
  }) {
    super('TensorRange', 21, thresholds);
  }
}
