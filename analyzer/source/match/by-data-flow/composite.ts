/** Finds the nodes of a library call that compiles to several, or to nodes of unknown types. */
import { sameShape, type Shape } from '../../../tensor/types';
import type { Option, Traced, Use } from '../../interpret/model';
import { Cost } from '../costs';
import { Evidence } from '../evidence';
import { isPremature, mayDescendTo } from '../evidence/descent';
import type { Op, Wire } from '../flow';
import { withCastBack } from '../options/adapters';
import { isExpressible, type Search } from '../search';
import { holdsNumbers } from '../settings/checks';
import { resultShape } from '../settings/shapes';
import { ancestorsOf, growRegion, type Growth, type Member, stopsShort } from './region';

const MOST_STARTS = 48;
const MOST_ENDS = 12;

/** One choice of a value for each argument, and the region that grows from it. */
export interface Start {
  readonly chosen: ReadonlyMap<Traced, Option>;
  readonly region: readonly Member[];
}

export function startsOf(search: Search, growth: Growth, allowLost = false): Start[] {
  let choices: Map<Traced, Option>[] = [new Map<Traced, Option>()];
  for (const tensor of new Set(search.tensors)) {
    const usable = tensor.options.filter((option) => search.wiresOf(option).length > 0).sort((a, b) => a.cost - b.cost);
    if (usable.length === 0 || (allowLost && tensor.open === 'lost')) continue;
    choices = usable
      .flatMap((option) => choices.map((choice) => new Map(choice).set(tensor, option)))
      .slice(0, MOST_STARTS);
  }
  return choices.map((chosen) => {
    const given = [...chosen.values()].flatMap((option) => search.wiresOf(option));
    const seeds = allowLost || chosen.size === 0 ? seedsOf(search, allowLost) : [];
    const missing = allowLost
      ? seeds.flatMap((op) => op.operands).filter((wire) => !wire.op.fixed && !seeds.includes(wire.base.op))
      : [];
    return {
      chosen,
      region: growRegion(
        search,
        [...given, ...missing.slice(0, search.tensors.length).map((wire) => wire.base)],
        seeds,
        growth,
      ),
    };
  });
}

/** Where to start when no argument is known: at the call's own nodes, provided that no other call shares their stack. */
function seedsOf(search: Search, allowLost: boolean): Op[] {
  const { flow, stacks, weights, operation, runIndex } = search;
  const free = (flow.runs[runIndex] ?? [])
    .filter((op) => op !== undefined)
    .filter((op) => isExpressible(op) && !search.isClaimed(op));
  const lost = search.tensors.filter(({ open }) => open === 'lost');
  const readsLost = ({ operands }: Op): boolean =>
    operands.some((operand) => lost.some((value) => mayDescendTo(value, operand))) ||
    operands.every(({ op }) => op.fixed);
  const isPossible = (op: Op): boolean =>
    allowLost ? readsLost(op) : op.operands.every((operand) => operand.op.fixed || operand.isCarried);
  const isWeighted = (op: Op): boolean =>
    op.operands.some(({ op: from }) => from.weights.some((weight) => weights.owns(operation.object, weight)));
  const weighted = free.filter((op) => isWeighted(op) && isPossible(op));
  const seeds = (
    weighted.length
      ? weighted
      : free.filter((op) => stacks.evidence(op.node, operation) >= Evidence.Site && isPossible(op))
  ).filter((op) => !allowLost || !isPremature(search, op));
  const signatures = new Set(
    seeds.map((op) =>
      [
        stacks.signature(op.node),
        ...op.operands.flatMap(({ op: from }) => from.weights.map(({ name }) => name)),
      ].join(),
    ),
  );
  return !allowLost || signatures.size === seeds.length ? seeds : [];
}

/** The own members that no other own member builds on. The call ends at one of these, or just after it. */
export function naturalEnds(region: readonly Member[]): Member[] {
  const own = region.filter((member) => member.own);
  const onSite = own.filter((member) => member.weighted || member.evidence === Evidence.Chain);
  const distinct =
    own.some((member) => member.evidence === Evidence.Chain) && own.some((member) => member.evidence < Evidence.Chain);
  const sinks = (members: Member[]): Member[] => {
    const covered = members.reduce((bits, { lineage, bit }) => bits | (lineage ^ bit), 0n);
    return members.filter(({ bit }) => !(covered & bit));
  };
  return distinct
    ? [
        ...new Set([
          ...sinks(onSite),
          ...sinks(own).filter((end) => !(end.lineage & onSite.reduce((bits, { bit }) => bits | bit, 0n))),
        ]),
      ]
    : sinks(own);
}

export function matchComposite(search: Search, starts: readonly Start[], strict: boolean): Option[] {
  const options = starts.flatMap((start) => {
    const { region } = start;
    const natural = naturalEnds(region);
    const required = region.reduce(
      (bits, member) => (member.weighted && !member.op.fixed ? bits | member.bit : bits),
      0n,
    );
    const whole = natural.some(({ lineage }) => (lineage & required) === required);
    const ends = (strict ? natural : region).filter(({ lineage }) => !whole || (lineage & required) === required);
    const owned = region.reduce((bits, member) => (member.own ? bits | member.bit : bits), 0n);
    const made = ends
      .filter(({ lineage }) => lineage & owned)
      .flatMap((end) => {
        const isNatural = natural.includes(end);
        const before = natural.some(({ lineage }) => lineage & end.bit);
        const cost = isNatural
          ? naturalCost(search, region, end, natural.length)
          : before
            ? Cost.beforeEnd(end.op.id)
            : Cost.pastEnd(end.gap);
        const wire = end.op.outputs[search.dialect.valueSlot(end.op.node)];
        const sure = isNatural && doesWork(search, region, end) && !stopsShort(search, region, end);
        return wire ? [withCastBack(search, optionAt(search, start, end, wire, cost, sure))] : [];
      });
    const complete = made.filter(({ uses }) => [...uses.values()].every((use) => use.operand));
    // An end that leaves an argument unread is more likely the middle of the call.
    return (complete.some((option) => option.sure) ? complete : made.map((option) => ({ ...option, sure: false })))
      .sort((a, b) => a.cost - b.cost)
      .slice(0, MOST_ENDS);
  });
  const unstolen = options.filter(
    (option) => !startsInArgument(search, option) && !startsLate(search, option, options),
  );
  return unstolen.some((option) => option.sure) ? unstolen : options;
}

/** A layer is more than the casts of its argument. */
const doesWork = ({ rule, dialect }: Search, region: readonly Member[], end: Member): boolean =>
  rule?.form !== 'layer' || ancestorsOf(region, end).some(({ op }) => !dialect.isAdapter(op.node.type));

function naturalCost(search: Search, region: readonly Member[], end: Member, rivals: number): number {
  const members = ancestorsOf(region, end);
  const misfit =
    rivals > 1 &&
    !holdsNumbers(
      search,
      members.map((member) => member.op),
    );
  const stack =
    end.weighted || end.evidence === Evidence.Chain
      ? 0
      : end.evidence === Evidence.Site
        ? Cost.endUnderOtherCallers
        : Cost.endElsewhere;
  return (
    stack +
    Number(misfit) * Cost.missingNumber +
    Number(members.some((member) => member.borrowed)) * Cost.borrowedWeights
  );
}

/** Whether an option's first kernel carries the stack of the call that made its argument, and so ends that call. */
function startsInArgument({ stacks, operation }: Search, { ops, uses }: Option): boolean {
  return [...uses].some(([argument, { operand }]) => {
    const head = ops.find((op) => operand && op.operands.includes(operand));
    if (!head || !argument.operation || stacks.evidence(head.node, operation) >= Evidence.Callee) return false;
    return (
      stacks.evidence(head.node, argument.operation) >= Evidence.Site &&
      argument.options.some((option) => option.ops.at(-1) === head)
    );
  });
}

/** Whether an option lacks a number of the call, which another has in the kernels of the rule's types before it. */
function startsLate(search: Search, { held, ops }: Option, options: readonly Option[]): boolean {
  const isWhole = (other: Option): boolean =>
    other.sure &&
    other.held.wire === held.wire &&
    other.ops.length > ops.length &&
    other.ops.every(({ node }) => search.rule?.types?.includes(node.type)) &&
    holdsNumbers(search, other.ops);
  return options.some(isWhole) && !holdsNumbers(search, ops);
}

export function optionAt(
  search: Search,
  { chosen, region }: Start,
  end: Member,
  wire: Wire,
  cost: number,
  sure: boolean,
): Option {
  const members = ancestorsOf(region, end);
  const ops = members.map((member) => member.op);
  const operands = ops.flatMap((op) => op.operands);
  const uses = new Map<Traced, Use>();
  for (const [tensor, option] of chosen) {
    const wires = search.wiresOf(option);
    uses.set(tensor, { fitting: new Set([option]), operand: operands.find((operand) => wires.includes(operand.base)) });
  }
  const onSite = members.some((member) => member.weighted || member.evidence >= Evidence.Site);
  return { held: { wire, shape: shapeAt(search, chosen, ops, wire) }, ops, uses, cost, sure, onSite };
}

/** The compiler merges a call's last reshape with the next one, so the last kernel's shape need not be Python's. */
function shapeAt(search: Search, chosen: Start['chosen'], ops: readonly Op[], wire: Wire): Shape | undefined {
  const { stacks, operation, rule } = search;
  const [first] = search.tensors;
  const given = first && (chosen.get(first)?.held.shape ?? first.shape);
  const written = resultShape(rule?.shape, operation, given, wire.shape);
  if (written && wire.fits(written)) return written;
  const views = wire.views.filter((view) => view.node.pass === 'forward');
  const inner = ops.flatMap((op) => op.operands).filter((operand) => operand !== operand.base && !operand.op.fixed);
  const seen = new Set(inner.map((operand) => stacks.signature(operand.op.node)));
  const last = ops.at(-1)?.node;
  const own = views.filter(({ node }) => {
    const entry = stacks.entryFrame(node);
    const sameCall = entry && last && entry.file === (stacks.entryFrame(last) ?? entry).file;
    return sameCall && stacks.evidence(node, operation) >= Evidence.Callee && !seen.has(stacks.signature(node));
  });
  if (own.length) return own.at(-1)?.outputs[0]?.shape;
  const readAsGiven = [...chosen.values()].every(({ held }) =>
    ops.every((op) =>
      op.operands.every(
        ({ base, shape }) => base !== held.wire || !shape || !held.shape || sameShape(shape, held.shape),
      ),
    ),
  );
  if (inner.length === 0 && readAsGiven) return wire.shape;
  return views.length === 0 && (wire.shape?.length === 0 || wire.shape?.length === given?.length)
    ? wire.shape
    : undefined;
}
