/** The conditions that a tensor can be watched for, and their parameters. */
import { UserError } from '../common/errors';

/** A threshold's name is a statistic and a comparison: `gt` and `lt` are strict, `ge` is not. */
export const THRESHOLDS = {
  abs_mean_gt: { statistic: 'absMean', comparison: '>' },
  abs_mean_lt: { statistic: 'absMean', comparison: '<' },
  max_gt: { statistic: 'max', comparison: '>' },
  max_lt: { statistic: 'max', comparison: '<' },
  min_gt: { statistic: 'min', comparison: '>' },
  min_lt: { statistic: 'min', comparison: '<' },
  mean_gt: { statistic: 'mean', comparison: '>' },
  mean_lt: { statistic: 'mean', comparison: '<' },
  max_min_gt: { statistic: 'spread', comparison: '>' },
  max_min_lt: { statistic: 'spread', comparison: '<' },
  zero_percentage_ge: { statistic: 'zeroPercentage', comparison: '>=' },
  range_percentage_gt: { statistic: 'rangePercentage', comparison: '>' },
  range_percentage_lt: { statistic: 'rangePercentage', comparison: '<' },
  abs_mean_update_ratio_gt: { statistic: 'updateRatio', comparison: '>' },
  abs_mean_update_ratio_lt: { statistic: 'updateRatio', comparison: '<' },
} as const;

export type Threshold = keyof typeof THRESHOLDS;
export type Statistic = (typeof THRESHOLDS)[Threshold]['statistic'];

/** Settings say how a statistic is computed. */
export type Parameter = Threshold | 'epsilon' | 'rtol' | 'atol' | 'range_start_inclusive' | 'range_end_inclusive';
export type ParameterValues = Readonly<Partial<Record<Parameter, number>>>;

export const SETTING_DEFAULTS = { epsilon: 1e-9, rtol: 1e-5, atol: 1e-8 } as const;

/** Each condition's parameters, in the order in which a hit names them. */
export const CONDITIONS = {
  OperatorOverflow: [],
  TensorOverflow: [],
  TensorInitialization: ['zero_percentage_ge', 'max_gt', 'min_lt'],
  TensorTooLarge: ['abs_mean_gt', 'max_gt', 'min_gt', 'mean_gt'],
  TensorTooSmall: ['abs_mean_lt', 'max_lt', 'min_lt', 'mean_lt'],
  TensorAllZero: ['zero_percentage_ge'],
  TensorChangeAboveThreshold: ['abs_mean_update_ratio_gt', 'epsilon'],
  TensorChangeBelowThreshold: ['abs_mean_update_ratio_lt', 'epsilon'],
  TensorUnchanged: ['rtol', 'atol'],
  TensorRange: [
    'range_start_inclusive',
    'range_end_inclusive',
    'range_percentage_lt',
    'range_percentage_gt',
    'max_min_lt',
    'max_min_gt',
  ],
} as const satisfies Record<string, readonly Parameter[]>;

export type ConditionName = keyof typeof CONDITIONS;

/** It holds when any of its thresholds is passed. */
export interface Condition {
  readonly name: ConditionName;
  readonly parameters: ParameterValues;
}

export const isThreshold = (name: string): name is Threshold => Object.hasOwn(THRESHOLDS, name);

export const parametersOf = (name: ConditionName): readonly Parameter[] => CONDITIONS[name];

export const thresholdsOf = ({ name, parameters }: Condition): Threshold[] =>
  parametersOf(name)
    .filter(isThreshold)
    .filter((threshold) => parameters[threshold] !== undefined);

export const comparesSteps = ({ name }: Condition): boolean => name.includes('Change') || name === 'TensorUnchanged';

export const isOverflow = ({ name }: Condition): boolean => name.endsWith('Overflow');

export const countsInRange = ({ parameters }: Condition): boolean =>
  parameters.range_percentage_gt !== undefined || parameters.range_percentage_lt !== undefined;

/** Throws unless the condition has a threshold where it takes any, and a range where it counts in one. */
export function requireComplete(condition: Condition, label: string, spell = (name: string) => name): void {
  const thresholds = parametersOf(condition.name).filter(isThreshold);
  if (thresholds.length > 0 && thresholdsOf(condition).length === 0) {
    throw new UserError(`${label} needs ${thresholds.length > 1 ? 'one of ' : ''}${thresholds.map(spell).join(', ')}.`);
  }
  const { range_start_inclusive: start, range_end_inclusive: end } = condition.parameters;
  if (countsInRange(condition) && (start === undefined || end === undefined)) {
    const bounds = ['range_start_inclusive', 'range_end_inclusive'].map(spell).join(' and ');
    throw new UserError(`${label} needs ${bounds} to count a percentage.`);
  }
}
