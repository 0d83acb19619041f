/** Conditions applied to a kind of tensor, under the names that users type. */
import type { ConditionName, ParameterValues } from './conditions';

export type Target = 'tensor' | 'weight' | 'gradient' | 'activation';

export interface Preset {
  readonly name: string;
  readonly label: string;
  readonly target: Target;
  readonly condition: ConditionName;
  /** The thresholds that apply when the user gives none. */
  readonly defaults: ParameterValues;
  /** What to look at after a hit. */
  readonly advice: string;
}

type Row = Omit<Preset, 'name' | 'target' | 'defaults'> & Partial<Pick<Preset, 'defaults'>>;

const INPUTS = "Look at the operator's inputs";
const UPDATE = "the learning rate, the size of the weight's gradient and the optimizer's settings";

const ROWS: Record<string, Row> = {
  operator_overflow: {
    label: 'Operator overflows',
    condition: 'OperatorOverflow',
    advice: `${INPUTS}: they lie outside its domain, or its result is too large for the type.`,
  },
  tensor_overflow: {
    label: 'NaN or Inf',
    condition: 'TensorOverflow',
    advice: `${INPUTS}. If they hold NaN or Inf too, trace the value to its origin.`,
  },
  tensor_too_large: {
    label: 'Tensor too large',
    condition: 'TensorTooLarge',
    defaults: { abs_mean_gt: 1e4 },
    advice: `${INPUTS}, and follow the large values back to where they start to grow.`,
  },
  tensor_too_small: {
    label: 'Tensor too small',
    condition: 'TensorTooSmall',
    defaults: { abs_mean_lt: 1e-9 },
    advice: `${INPUTS}, and follow the small values back to where they start to shrink.`,
  },
  tensor_all_zero: {
    label: 'Tensor all zero',
    condition: 'TensorAllZero',
    defaults: { zero_percentage_ge: 100 },
    advice: `${INPUTS} for an empty mask, a zero weight or an underflow.`,
  },
  tensor_range: {
    label: 'Tensor range',
    condition: 'TensorRange',
    defaults: { max_min_gt: 1e4 },
    advice: `${INPUTS}, and any scaling or normalization before it.`,
  },
  tensor_change_too_large: {
    label: 'Tensor changes too much',
    condition: 'TensorChangeAboveThreshold',
    defaults: { abs_mean_update_ratio_gt: 0.1 },
    advice: `${INPUTS} in both steps.`,
  },
  tensor_change_too_small: {
    label: 'Tensor changes too little',
    condition: 'TensorChangeBelowThreshold',
    defaults: { abs_mean_update_ratio_lt: 1e-4 },
    advice: `${INPUTS} in both steps.`,
  },
  tensor_not_changed: {
    label: 'Tensor unchanged',
    condition: 'TensorUnchanged',
    advice: `${INPUTS} in both steps: the same batch may have come twice.`,
  },
  weight_initialization: {
    label: 'Initial weight',
    condition: 'TensorInitialization',
    defaults: { zero_percentage_ge: 100 },
    advice: "Check the weight's initializer, or the checkpoint that it came from.",
  },
  weight_overflow: {
    label: 'Weight NaN or Inf',
    condition: 'TensorOverflow',
    advice: "Look for NaN or Inf in the weight's gradient, a learning rate that is too high, or too small an epsilon.",
  },
  weight_too_large: {
    label: 'Weight too large',
    condition: 'TensorTooLarge',
    defaults: { abs_mean_gt: 100 },
    advice: `Check the weight's size before the update, ${UPDATE}.`,
  },
  weight_too_small: {
    label: 'Weight too small',
    condition: 'TensorTooSmall',
    defaults: { abs_mean_lt: 1e-9 },
    advice: `Check the weight's size before the update, ${UPDATE}.`,
  },
  weight_change_too_large: {
    label: 'Weight changes too much',
    condition: 'TensorChangeAboveThreshold',
    defaults: { abs_mean_update_ratio_gt: 0.1 },
    advice: `Check ${UPDATE}. A lower rate, a warm-up or gradient clipping makes updates smaller.`,
  },
  weight_change_too_small: {
    label: 'Weight changes too little',
    condition: 'TensorChangeBelowThreshold',
    defaults: { abs_mean_update_ratio_lt: 1e-4 },
    advice: `Check ${UPDATE}.`,
  },
  weight_not_changed: {
    label: 'Weight unchanged',
    condition: 'TensorUnchanged',
    advice: `Check that the weight is not frozen and that the optimizer was given it, then ${UPDATE}.`,
  },
  gradient_exploding: {
    label: 'Gradient NaN or Inf',
    condition: 'TensorOverflow',
    advice: `${INPUTS}. Gradient clipping, a lower learning rate or a lower loss scale can keep gradients finite.`,
  },
  gradient_too_large: {
    label: 'Gradient too large',
    condition: 'TensorTooLarge',
    defaults: { abs_mean_gt: 1e3 },
    advice: `${INPUTS}. Gradient clipping, normalization or smaller initial weights can hold gradients down.`,
  },
  gradient_vanishing: {
    label: 'Gradient vanishing',
    condition: 'TensorTooSmall',
    defaults: { abs_mean_lt: 1e-9 },
    advice: `${INPUTS}, and the layers after it for dead or saturated activations. In float16, scale the loss.`,
  },
  activation_range: {
    label: 'Activation dead or saturated',
    condition: 'TensorRange',
    advice: `${INPUTS}: normalize them, or change the initial weights or the learning rate of the layer before.`,
  },
};

export const PRESETS: readonly Preset[] = Object.entries(ROWS).map(([name, row]) => ({
  name,
  target: name.startsWith('operator') ? 'tensor' : (name.split('_')[0] as Target),
  defaults: {},
  ...row,
}));

const saturated = (low: number, high: number): ParameterValues => ({
  range_start_inclusive: low,
  range_end_inclusive: high,
  range_percentage_lt: 0.1,
});
const sigmoid = (x: number): number => 1 / (1 + Math.exp(-x));
const DEAD: ParameterValues = { range_start_inclusive: -1, range_end_inclusive: 0, range_percentage_gt: 99.9 };

/** What `activation_range` tests when it has no threshold. Past these bounds, float32 leaves almost no gradient. */
export const STUCK_ACTIVATIONS: ReadonlyMap<string | undefined, ParameterValues> = new Map([
  ['tanh', saturated(Math.tanh(-8.8), Math.tanh(8.8))],
  ['sigmoid', saturated(sigmoid(-16.2), sigmoid(16.2))],
  ['relu', DEAD],
]);
