/** Finds the node of an operation that compiles to one node of a known type. */
import type { OperatorRule } from '../../../run/dialect';
import { sameShape } from '../../../tensor/types';
import type { Abstract, Option, Traced, Use } from '../../interpret/model';
import { argumentLeaves, numberOf } from '../../interpret/values';
import { Cost } from '../costs';
import { Evidence } from '../evidence';
import { admits, isPremature } from '../evidence/descent';
import type { Op, Wire } from '../flow';
import { isExpressible, type Search } from '../search';
import { checkSettings, isNumber, slicesInstead, type Verdict } from '../settings/checks';
import { resultShape } from '../settings/shapes';
import { shapeOf } from '../traced';
import { adapts, withCastBack } from './adapters';

/** How one argument fits one operand. */
interface Fit {
  readonly argument: Abstract;
  readonly use?: Use;
  readonly adapters: readonly Op[];
  readonly verdict: Verdict;
}

export interface SingleMatch {
  readonly options: Option[];
  /** A node of the right type reads the arguments, but its constants are another expression's. */
  readonly refuted: boolean;
}

export const isSingle = (rule: OperatorRule | undefined): rule is OperatorRule & { form: 'single' | 'binary' } =>
  rule?.form === 'single' || rule?.form === 'binary';

/** Every node that fits, of those that the strategy `mayTake`. */
export function matchSingle(
  search: Search,
  rule: OperatorRule,
  allowLost: boolean,
  mayTake: (op: Op) => boolean = () => true,
  readersOf = ({ readers }: Wire): readonly Op[] => readers,
): SingleMatch {
  const mirror = rule.mirror ? search.dialect.operator({ name: rule.mirror }) : undefined;
  const options: Option[] = [];
  let refuted = false;
  for (const op of candidates(search, allowLost, readersOf)) {
    const hasTypeOf = (one?: OperatorRule): boolean => Boolean(one?.types?.includes(op.node.type));
    const [straight, swapped] = [hasTypeOf(rule), hasTypeOf(mirror)];
    if ((!straight && !swapped) || search.isOwn(op) === false || slicesInstead(search, op) || !mayTake(op)) continue;
    const evidence = search.stacks.evidence(op.node, search.operation);
    const mayBeLost = allowLost && evidence >= Evidence.Site && !search.isClaimed(op) && !isPremature(search, op);
    const fit = (argument: Abstract, operand: Wire): Fit | undefined =>
      fitOperand(search, rule, argument, operand, mayBeLost);
    const fits =
      rule.form === 'binary' ? fitBinary(search, op, straight, swapped, fit) : fitInOrder(search, rule, op, fit);
    if (!fits) continue;
    const verdicts = [...fits.map((one) => one.verdict), rule.form === 'binary' || checkSettings(search, op)];
    if (verdicts.includes(false)) refuted = true;
    else options.push(...toOptions(search, rule, op, fits, evidence, !verdicts.includes(undefined)));
  }
  return { options, refuted };
}

/** The kernels that read an argument, directly or through adapters. */
function candidates(search: Search, allowLost: boolean, readersOf: (wire: Wire) => readonly Op[]): Op[] {
  const anchor = search.tensors.find(
    ({ open, options }) => options.length > 0 && (!open || (open === 'lost' && !allowLost)),
  );
  if (!anchor) {
    const all = (search.flow.runs[search.runIndex] ?? []).filter((op) => op !== undefined).filter(isExpressible);
    const unanchored = allowLost || search.tensors.every(({ open }) => open !== 'lost');
    return unanchored ? all.filter((op) => !search.isClaimed(op)) : [];
  }
  const found = new Set(anchor.options.flatMap((option) => search.wiresOf(option)).flatMap(readersOf));
  for (const op of found) {
    if (adapts(search, op)) for (const reader of op.outputs[0]?.readers ?? []) found.add(reader);
  }
  return [...found].filter(isExpressible);
}

function fitOperand(
  search: Search,
  rule: OperatorRule,
  argument: Abstract,
  operand: Wire,
  mayBeLost: boolean,
): Fit | undefined {
  if (argument.kind !== 'traced') {
    const number = numberOf(argument);
    if (operand.isCarried) return { argument, adapters: [], verdict: undefined };
    if (argument.kind === 'unknown' ? !operand.op.fixed : !operand.isConstant) return undefined;
    return { argument, adapters: [], verdict: number === undefined ? undefined : isNumber(search, operand, number) };
  }
  const adapters: Op[] = [];
  for (let wire: Wire | undefined = operand; wire; wire = wire.base.op.operands[0]) {
    const read = wire;
    // Matrix products reshape their operands, and so does whatever needs an adapter.
    const exact = adapters.length === 0 && rule.shape !== 'matmul' && rule.shape !== 'index' && !rule.anyOrder;
    const fitting = argument.options.filter(({ held }, i, all) => {
      if (!search.wiresOf(all[i] as Option).includes(read.base)) return false;
      return (
        !exact ||
        !held.shape ||
        !read.shape ||
        sameShape(held.shape, read.shape) ||
        (rule.form !== 'binary' && read.base.views.length > 0 && !viewedAs(read.base, held.shape))
      );
    });
    if (fitting.length)
      return { argument, use: { fitting: new Set(fitting), operand: read, exact }, adapters, verdict: true };
    const { op } = read.base;
    if (!adapts(search, op)) break;
    adapters.push(op);
  }
  if (!admits(argument, operand, mayBeLost) || !operand.fits(argument.shape)) return undefined;
  const adapted = search.dialect.isAdapter(operand.base.op.node.type);
  const verdict = argument.fill === undefined ? undefined : isNumber(search, operand, argument.fill) && undefined;
  return {
    argument,
    use: { operand: adapted ? undefined : operand, exact: rule.shape !== 'matmul' },
    adapters: [],
    verdict,
  };
}

/** Whether some kernel reads a wire in this shape. If none does, the reshape that gave it was merged into another. */
const viewedAs = (base: Wire, shape: readonly number[]): boolean =>
  base.readers.some(({ operands }) =>
    operands.some((wire) => wire.base === base && wire.shape && sameShape(wire.shape, shape)),
  );

type Fitter = (argument: Abstract, operand: Wire) => Fit | undefined;

function fitBinary({ operation }: Search, op: Op, straight: boolean, swapped: boolean, fit: Fitter): Fit[] | undefined {
  const [a, b] = [...operation.args, ...operation.keywords.values()];
  const [first, second] = op.operands;
  if (!a || !b || !first || !second) return undefined;
  const orders = [
    ...(straight ? [[fit(a, first), fit(b, second)]] : []),
    ...(swapped ? [[fit(b, first), fit(a, second)]] : []),
  ];
  return orders.map((pair) => pair.filter((one) => one !== undefined)).find((pair) => pair.length === 2);
}

/** Each tensor takes an operand, and each operand that depends on the inputs needs an argument. */
function fitInOrder(search: Search, rule: OperatorRule, op: Op, fit: Fitter): Fit[] | undefined {
  const anyOrder = rule.anyOrder || [...search.operation.keywords.values()].some((value) => value.kind === 'traced');
  const free = [...op.operands];
  const spare: Wire[] = [];
  const fits: Fit[] = [];
  const closedFirst = anyOrder
    ? search.tensors.toSorted((a, b) => Number(!a.options.length) - Number(!b.options.length))
    : search.tensors;
  for (const tensor of closedFirst) {
    const each = free.map((operand, i) =>
      anyOrder || free.slice(0, i).every((skipped) => skipped.op.fixed) ? fit(tensor, operand) : undefined,
    );
    const position = each.findIndex(Boolean);
    const found = each[position];
    if (!found && !tensor.mayBeConstant) return undefined;
    if (!found) continue;
    fits.push(found);
    if (anyOrder) free.splice(position, 1);
    else spare.push(...free.splice(0, position + 1).slice(0, -1));
  }
  const hasUnknown =
    argumentLeaves(search.operation).some((leaf) => leaf.kind === 'unknown') || search.operation.object;
  const explained = (wire: Wire): boolean =>
    wire.isConstant || wire.isCarried || (wire.op.fixed && Boolean(hasUnknown));
  return [...spare, ...free].every(explained) ? fits : undefined;
}

function toOptions(
  search: Search,
  rule: OperatorRule,
  op: Op,
  fits: readonly Fit[],
  evidence: Evidence,
  verified: boolean,
): Option[] {
  const uses = new Map<Traced, Use>();
  for (const { argument, use } of fits) if (argument.kind === 'traced' && use) uses.set(argument, use);
  const adapters = fits.flatMap((fit) => fit.adapters);
  const slot = search.dialect.valueSlot(op.node);
  const wire = op.outputs[slot];
  const [first] = search.tensors;
  const written = resultShape(rule.shape, search.operation, first && shapeOf(first), wire?.shape);
  if (!wire || (rule.shape === 'index' && !wire.fits(written))) return [];
  const misnamed = [...uses].some(([{ names }, { operand }]) => {
    const variable = operand?.isCarried ? operand.base.op.node.variable : undefined;
    return variable !== undefined && !names.has(variable);
  });
  const cost =
    (evidence === Evidence.Chain ? 0 : evidence === Evidence.Site ? Cost.underOtherCallers : Cost.elsewhere) +
    adapters.length * Cost.adapter +
    Number(misnamed) * Cost.otherVariable;
  const shape = written && wire.fits(written) ? written : wire.shape;
  const onSite = evidence >= Evidence.Site;
  // A node that only reads a guess needs its own stack, or it may be any other call of the same kind.
  const restsOnGuess = [...uses].every(
    ([{ open }, { fitting = [] }]) => open === 'lost' && [...fitting].every((option) => !option.sure),
  );
  const sure = onSite || uses.size === 0 || !restsOnGuess;
  return [withCastBack(search, { held: { wire, shape }, ops: [...adapters, op], uses, cost, sure, verified, onSite })];
}
