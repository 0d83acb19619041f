/** The watchpoints that are switched on and off by name, each with settings that the user can change. */
import type { Program } from '../../source/program';
import { parseWatchpoint, withSettings } from '../../watch';
import { StepRule } from './step-rule';
import { originTest, watchpointTest } from './step-tests';

export interface Checkbox {
  /** Clients store it with the user's choice. */
  readonly id: string;
  readonly label: string;
  readonly description: string;
  /** The watchpoint that the user's settings apply to. */
  readonly watch: string;
  /** Another one for the same tensors. */
  readonly also?: string;
  readonly isDefault?: boolean;
  /** Settings to suggest. */
  readonly example: string;
}

export const CHECKBOXES: readonly Checkbox[] = [
  {
    id: 'tensor_overflow',
    label: 'NaN or Inf',
    description: 'Stop where a NaN or Inf starts, unless it is masked away before it reaches an output or a weight.',
    watch: 'tensor_overflow',
    isDefault: true,
    example: 'op="Log" or pass="backward"',
  },
  {
    id: 'operator_overflow',
    label: 'Overflow',
    description: 'Stop at each operator that makes NaN or Inf from finite inputs, even where that is masked later.',
    watch: 'operator_overflow',
    example: 'op="Cast" or node="encoder"',
  },
  {
    id: 'tensor_all_zero',
    label: 'All zero',
    description: 'Stop at a forward operator whose result is all zero, though its inputs are not.',
    watch: 'tensor_all_zero(pass="forward", min_dims=1, origin=True)',
    example: 'zero_percentage_ge=100',
  },
  {
    id: 'gradient_vanishing',
    label: 'Vanishing gradient',
    description: "Stop where a weight's gradient is tiny.",
    watch: 'gradient_vanishing(weights=True)',
    example: 'abs_mean_lt=1e-9',
  },
  {
    id: 'gradient_exploding',
    label: 'Exploding gradient',
    description: "Stop where a weight's gradient is huge, NaN or Inf.",
    watch: 'gradient_too_large(weights=True)',
    also: 'gradient_exploding',
    example: 'abs_mean_gt=1000',
  },
  {
    id: 'weight_not_changed',
    label: 'Weight unchanged',
    description: 'Stop at a weight that a step leaves as it was.',
    watch: 'weight_not_changed',
    example: 'rtol=1e-5, atol=1e-8',
  },
  {
    id: 'weight_change_too_large',
    label: 'Weight changes too much',
    description: "Stop at an update that is large beside the weight's own size.",
    watch: 'weight_change_too_large',
    example: 'abs_mean_update_ratio_gt=0.1',
  },
  {
    id: 'activation_range',
    label: 'Dead or saturated activation',
    description: 'Stop at a ReLU that is nearly all zero, or a Tanh or Sigmoid that is nearly all at its limits.',
    watch: 'activation_range',
    example: 'range_start_inclusive=0, range_end_inclusive=0, range_percentage_gt=99.9',
  },
];

/** Throws a UserError that says what is wrong with the settings. */
export function checkboxRule(program: Program, { label, watch, also, isDefault }: Checkbox, settings = ''): StepRule {
  const given = settings.trim();
  const own = withSettings(parseWatchpoint(watch), given);
  const watchpoints = also ? [own, { ...parseWatchpoint(also), filter: own.filter }] : [own];
  const test =
    isDefault && !given
      ? originTest(program, label)
      : watchpointTest(program, watchpoints, own.condition.name === 'OperatorOverflow' ? 'marked' : 'dropped');
  return new StepRule(program, 'exception', given ? `${label}: ${given}` : label, test);
}
