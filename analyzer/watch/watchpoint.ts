/** Watchpoints and their text, which is a call in the expression language: `gradient_too_large(max_gt=10, node="fc")`. */
import { UserError } from '../common/errors';
import { parseExpression } from '../tensor/expression/parser';
import type { Argument, Expression, Node } from '../tensor/expression/syntax';
import { type Condition, isThreshold, type Parameter, parametersOf, type ParameterValues } from './conditions';
import { requireComplete, SETTING_DEFAULTS, thresholdsOf } from './conditions';
import { type Preset, PRESETS } from './presets';
import { formatThreshold } from './verdict';

/** Narrows a preset's tensors. All that are given must hold. */
export interface Filter {
  /** Part of the node's name. */
  readonly node?: string;
  /** Searched for in the node's name. */
  readonly regex?: RegExp;
  /** The operator type, in any case. */
  readonly op?: string;
  readonly pass?: string;
  readonly minDims?: number;
  /** Only tensors with two or more axes that are longer than 1. */
  readonly matrices?: boolean;
  /** Only weights, and the finished gradients that the optimizer takes or the graph returns. */
  readonly weights?: boolean;
  /** Only results whose operator's inputs do not meet the condition themselves. */
  readonly origin?: boolean;
  /** Leaves out a gradient that is zero because the loss took nothing from its branch. */
  readonly used?: boolean;
}

export interface Watchpoint {
  readonly preset: Preset;
  readonly condition: Condition;
  readonly filter: Filter;
  /** The value to test in place of the preset's tensors: the `h` of `tensor_all_zero(h)`. Only a breakpoint has one. */
  readonly subject?: Expression;
  /** What `parseWatchpoint` turns back into this watchpoint, with the default thresholds written out. */
  readonly text: string;
}

const FILTERS = ['node', 'regex', 'op', 'pass', 'min_dims', 'matrices', 'weights', 'origin', 'used'];

/** Whether the text starts with a preset's name. Anything else in a breakpoint's condition is a plain expression. */
export const isWatchpointText = (text: string): boolean =>
  PRESETS.some(({ name }) => name === /^\s*(\w+)\s*(\(|$)/.exec(text)?.[1]);

function numberIn(node: Node, keyword: string): number {
  if (node.type === 'unary' && /^[+-]$/.test(node.operator)) {
    return Number(`${node.operator}1`) * numberIn(node.operand, keyword);
  }
  const value = node.type === 'wide' ? Number(node.value) : node.type === 'constant' ? node.value.value : undefined;
  if (typeof value === 'number' && Number.isFinite(value)) return value;
  throw new UserError(`${keyword} takes a finite number, not ${node.text}.`);
}

/** Backslashes are kept as typed, as in Python's raw strings, so that a regex needs no doubling. */
function stringIn(node: Node, keyword: string): string {
  if (node.type === 'constant' && typeof node.value.value === 'string') return node.text.slice(1, -1);
  throw new UserError(`${keyword} takes text in quotes, such as ${keyword}="${node.text}".`);
}

function flagIn(node: Node, keyword: string): boolean {
  if (node.text === 'True' || node.text === 'False') return node.text === 'True';
  throw new UserError(`${keyword} takes True or False, not ${node.text}.`);
}

function passIn(node: Node, keyword: string): string {
  const pass = stringIn(node, keyword);
  if (/^(forward|backward|optimizer)$/.test(pass)) return pass;
  throw new UserError(`${keyword} takes "forward", "backward" or "optimizer", not ${node.text}.`);
}

function compile(pattern: string): RegExp {
  try {
    return new RegExp(pattern);
  } catch (error) {
    throw new UserError(`${(error as Error).message}.`);
  }
}

function requireSensible(parameters: ParameterValues): void {
  for (const [name, value] of Object.entries(parameters)) {
    if (name.includes('percentage') && (value < 0 || value > 100)) throw new UserError(`${name} goes from 0 to 100.`);
    if (/^(abs_|max_min|epsilon|[ra]tol)/.test(name) && value < 0) throw new UserError(`${name} cannot be negative.`);
  }
  if (parameters.range_start_inclusive! > parameters.range_end_inclusive!) {
    throw new UserError('range_start_inclusive is above range_end_inclusive.');
  }
}

function conditionOf(preset: Preset, keywords: ReadonlyMap<string, Node>): Condition {
  const names = parametersOf(preset.condition).filter((name) => keywords.has(name));
  const given = Object.fromEntries(names.map((name) => [name, numberIn(keywords.get(name)!, name)]));
  const parameters = names.some(isThreshold) ? given : { ...preset.defaults, ...given };
  const condition = { name: preset.condition, parameters };
  requireSensible(parameters);
  if (preset.target !== 'activation' || names.length > 0) requireComplete(condition, preset.name);
  return condition;
}

function filterOf(keywords: ReadonlyMap<string, Node>): Filter {
  const read = <T>(keyword: string, parse: (node: Node, keyword: string) => T): T | undefined =>
    keywords.has(keyword) ? parse(keywords.get(keyword)!, keyword) : undefined;
  return {
    node: read('node', stringIn),
    regex: read('regex', (node, keyword) => compile(stringIn(node, keyword))),
    op: read('op', stringIn),
    pass: read('pass', passIn),
    minDims: read('min_dims', numberIn),
    matrices: read('matrices', flagIn),
    weights: read('weights', flagIn),
    origin: read('origin', flagIn),
    used: read('used', flagIn),
  };
}

/** The parameter that a number without a keyword sets. */
const mainParameter = ({ condition, defaults }: Preset): Parameter | undefined =>
  condition === 'TensorUnchanged' ? 'rtol' : thresholdsOf({ name: condition, parameters: defaults })[0];

const isNumber = (node: Node): boolean => /^[+-]?\.?\d/.test(node.text) && node.type !== 'binary';

function bind(preset: Preset, args: readonly Argument[]): Map<string, Node> {
  const known = [...parametersOf(preset.condition), ...FILTERS];
  const bound = new Map<string, Node>();
  for (const { keyword, value } of args) {
    const name = keyword ?? (isNumber(value) ? mainParameter(preset) : 'the tensor');
    if (name === undefined || (keyword !== undefined && !known.includes(keyword))) {
      const wrong = keyword ? `has no parameter ${keyword}` : `has no use for a bare ${value.text}`;
      throw new UserError(`${preset.name} ${wrong}. It takes ${known.join(', ')}.`);
    }
    if (bound.has(name)) throw new UserError(`${preset.name} was given ${name} twice.`);
    bound.set(name, value);
  }
  return bound;
}

function parseCall(text: string): { preset: Preset; args: readonly Argument[] } {
  const { root } = parseExpression(text.trim());
  const [callee, args] = root.type === 'call' ? [root.callee, root.args] : [root, []];
  const preset = PRESETS.find(({ name }) => name === callee.text);
  if (!preset) {
    const names = PRESETS.map(({ name }) => name).join(', ');
    throw new UserError(`A watchpoint is one name, with any settings in brackets, not ${root.text}. Names: ${names}.`);
  }
  return { preset, args };
}

function build(preset: Preset, bound: ReadonlyMap<string, Node>): Watchpoint {
  const condition = conditionOf(preset, bound);
  const subject = bound.get('the tensor');
  const settings = [
    ...(subject ? [subject.text] : []),
    ...Object.entries(condition.parameters).map(([name, value]) => `${name}=${formatThreshold(value)}`),
    ...FILTERS.flatMap((name) => (bound.has(name) ? `${name}=${bound.get(name)!.text}` : [])),
  ];
  return {
    preset,
    condition,
    filter: filterOf(bound),
    subject: subject && { text: subject.text, root: subject },
    text: settings.length > 0 ? `${preset.name}(${settings.join(', ')})` : preset.name,
  };
}

/** Throws a UserError that says what is wrong with the text. */
export function parseWatchpoint(text: string): Watchpoint {
  const { preset, args } = parseCall(text);
  return build(preset, bind(preset, args));
}

/** A preset's parameters in order, each with the value that it has when none is given. */
export function settingsOf(preset: Preset): { readonly name: Parameter; readonly default?: number }[] {
  const defaults: ParameterValues = { ...SETTING_DEFAULTS, ...preset.defaults };
  return parametersOf(preset.condition).map((name) => ({ name, default: defaults[name] }));
}

/**
 * The watchpoint with the settings that a user typed, such as `1e-6` or `max_gt=5, node="fc"`. They replace its own
 * of the same name, and any threshold replaces all its thresholds.
 */
export function withSettings({ preset, text }: Watchpoint, settings: string): Watchpoint {
  const [own, given] = [text, `${preset.name}(${settings})`].map((text) => bind(preset, parseCall(text).args));
  const setsThreshold = [...given!.keys()].some(isThreshold);
  const kept = [...own!].filter(([name]) => !setsThreshold || !isThreshold(name));
  return build(preset, new Map([...kept, ...given!]));
}

/** The filters leave out what is zero by design, such as a fresh bias, a mask or an initial hidden state. */
export const recommendedWatchpoints = (): Watchpoint[] =>
  [
    'weight_initialization(matrices=True)',
    'weight_change_too_large(abs_mean_update_ratio_gt=1, matrices=True)',
    'gradient_vanishing(matrices=True, weights=True, used=True)',
    'operator_overflow',
    'tensor_overflow',
    'tensor_all_zero(pass="forward", min_dims=2, origin=True)',
    'activation_range',
  ].map(parseWatchpoint);
