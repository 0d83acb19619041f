/** Lists the ways in which one operation can correspond to the graph, by the form that the dialect gives it. */
import type { OperatorRule, ResultItem } from '../../run/dialect';
import { elementCount, sameShape, type Shape } from '../../tensor/types';
import { NONE, numberOf } from '../interpret/values';
import { matchComposite, naturalEnds, optionAt, type Start, startsOf } from './composite';
import { isExpressible, type Search } from './context';
import { Evidence } from './evidence';
import { forwardReaders, type Op } from './flow';
import { matchInOrder } from './in-order';
import { matchLogged } from './logged';
import { rangesText, select } from './indexing';
import { ancestorsOf } from './region';
import { permutation, resultShape } from './shapes';
import { matchSingle } from './single';
import { dtypeOf, likeliest, type Option, passing, shapeOf, type Traced } from './traced';

const MOST_GUESSES = 64;

export const hasLost = ({ tensors }: Search): boolean => tensors.some(({ open }) => open === 'lost');

/** The options that stand by themselves, with the less likely ones beside them. */
export function findOptions(search: Search, allowLost: boolean): Option[] {
  if (search.dialect.whyUnlogged) return matchLogged(search);
  const { rule, operation } = search;
  const composite = (lenient: boolean, strict: boolean): Option[] =>
    matchComposite(search, startsOf(search, { lenient, strict }, allowLost), strict);
  if (rule?.form === 'single' || rule?.form === 'binary') {
    const { options, refuted } = matchSingle(search, rule, allowLost);
    const wanted = castTarget(search);
    const fitting = options.filter((option) => !wanted || option.held.wire.dtype === wanted);
    if (search.dialect.isVerbatim && !allowLost && skipsEarlier(search, rule, fitting)) return [];
    if (search.dialect.isVerbatim)
      return fitting.length || allowLost !== hasLost(search) || rule.castsTo ? fitting : matchInOrder(search);
    if (fitting.length && !allowLost && hasOtherForm(search)) {
      const isOtherForm = ({ ops }: Option): boolean => ops.every(({ node }) => !rule.types?.includes(node.type));
      return [...fitting, ...composite(false, false).filter(isOtherForm)];
    }
    if (fitting.length || refuted || options.length || allowLost) return fitting;
    // Some versions and argument types compile the same call to other nodes.
    const other = rule.mayVanish || rule.castsTo ? [] : composite(false, false);
    return other.filter((option) => !option.sure || option.onSite || rule.shape === 'index');
  }
  if (search.dialect.isVerbatim) return matchInOrder(search);
  const plain =
    operation.object?.kind !== 'object' ||
    !rule?.unlessKeywords?.some((name) => operation.object?.kind === 'object' && operation.object.keywords.has(name));
  const attempts: [boolean, boolean][] =
    rule?.form === 'layer' && plain
      ? [
          [false, true],
          [true, true],
        ]
      : [];
  attempts.push([false, false]);
  if (operation.object) attempts.push([true, false]);
  for (const [lenient, strict] of attempts) {
    const options = composite(lenient, strict);
    if (options.some((option) => option.sure)) return options;
  }
  return [];
}

/** A guess at a lost argument can fit the node of a later turn, while this turn's node reads something else. */
function skipsEarlier(search: Search, rule: OperatorRule, [found]: readonly Option[]): boolean {
  const [earliest] = found && hasLost(search) ? matchSingle(search, rule, true).options : [];
  return Boolean(found && earliest && earliest.held.wire.op.id < found.held.wire.op.id);
}

/** Whether the same function also made nodes of other types from the argument. A setting can choose between the two. */
function hasOtherForm(search: Search): boolean {
  const { rule, tensors, stacks, operation, dialect } = search;
  if (rule?.form !== 'single' || rule.castsTo || rule.shape !== 'same') return false;
  const isOtherForm = (op: Op): boolean =>
    isExpressible(op) &&
    !rule.types?.includes(op.node.type) &&
    !dialect.isAdapter(op.node.type) &&
    stacks.entryFrame(op.node) !== undefined &&
    stacks.evidence(op.node, operation) >= Evidence.Callee;
  return tensors.flatMap(likeliest).some(({ held }) => held.wire.readers.some(isOtherForm));
}

function castTarget({ rule, operation, dialect }: Search): string | undefined {
  if (rule?.castsTo !== 'argument') return rule?.castsTo;
  const given = operation.args[1] ?? operation.keywords.get('dtype');
  if (given?.kind === 'traced') return dtypeOf(given);
  return given?.kind === 'library'
    ? dialect.dtype(given.path)
    : given?.kind === 'constant'
      ? dialect.dtype(String(given.value))
      : undefined;
}

/** The result's shape, if the source shows that the operation keeps its argument's elements and their order. */
export function unchangedShape(search: Search): Shape | undefined {
  const { rule, operation } = search;
  const [first, second = NONE] = operation.args;
  const shape = first?.kind === 'traced' ? shapeOf(first) : undefined;
  if (!rule || !shape || first?.kind !== 'traced') return undefined;
  if (rule.castsTo) return castTarget(search) && castTarget(search) === dtypeOf(first) ? shape : undefined;
  if (search.dialect.isVerbatim) return undefined;
  if (rule.shape === 'index') {
    const taken = select(shape, second);
    const whole = shape.map((count) => ({ start: 0, count, step: 1 }));
    return taken && rangesText(taken.ranges, shape) === rangesText(whole, shape) ? taken.shape : undefined;
  }
  if (rule.shape !== 'transpose' && rule.shape !== 'swapaxes') return undefined;
  const long = permutation(rule.shape, operation, shape.length)?.filter((axis) => shape[axis] !== 1);
  return long?.every((axis, i) => axis > (long[i - 1] ?? -1)) ? resultShape(rule.shape, operation, shape) : undefined;
}

/** The options of a reshape: its argument's elements, in the shape that the source or else the graph gives. */
export function viewOptions(search: Search, argument: Traced): Option[] {
  const { rule, operation, stacks } = search;
  return argument.options.flatMap((option) => {
    const { wire, shape = wire.shape && [elementCount(wire.shape)] } = option.held;
    const needsShape = rule?.shape !== 'reshape' && rule?.shape !== 'reshape-as' && !option.held.shape;
    const written = needsShape ? undefined : resultShape(rule?.shape, operation, shape);
    const recorded = wire.views.filter(
      (view) =>
        view.node.pass === 'forward' &&
        stacks.evidence(view.node, operation) === Evidence.Chain &&
        (search.dialect.isVerbatim ? view.id >= search.reached : !stacks.entryFrame(view.node)),
    );
    const [only, ...more] = recorded.map((view) => view.outputs[0]?.shape);
    const agreed =
      only && rule?.shape !== 'same' && more.every((other) => other && sameShape(other, only)) ? only : undefined;
    const result = written ?? agreed;
    return wire.fits(result) ? [{ ...passing(argument, option), held: { wire, shape: result } }] : [];
  });
}

/** The options of an operation that left no node of its own, where that is plainly harmless. */
export function vanishedOptions(search: Search, nothingElse: boolean): Option[] {
  const { rule, operation, tensors, stacks } = search;
  const [argument] = tensors;
  if (!argument) return [];
  const numbers = operation.args.map(numberOf);
  const neutral =
    rule?.neutral !== undefined && (numbers[1] === rule.neutral || (rule.anyOrder && numbers[0] === rule.neutral));
  if (neutral && nothingElse && ranWithOtherNumber(search, argument)) return [];
  const unknownCast = rule?.castsTo && !(castTarget(search) && dtypeOf(argument));
  if (tensors.length === 1 && (neutral || unknownCast || rule?.mayVanish)) {
    // A dropout that did run, or a cast, has nodes. Those must then be ruled out by what reads the result.
    const vanished = nothingElse && !hasOwnNode(search);
    const sure = (option: Option): boolean => option.sure && vanished && !hasOwnReader(search, option);
    return argument.options.map((option) => ({
      ...passing(argument, option),
      sure: sure(option),
      cost: nothingElse ? 0 : 2,
    }));
  }
  if (!nothingElse) return [];
  // A fused kernel lists the stack of each operator in it, and its result is that of the last.
  return argument.options.flatMap((option) => {
    const { node } = option.held.wire.op;
    const holds = rule?.types?.some(
      (type) => node.type !== type && node.type.toLowerCase().includes(type.toLowerCase()),
    );
    const fused = node.stacks.length > 1 && holds && stacks.evidence(node, operation) >= Evidence.Foreign;
    return fused ? [{ ...passing(argument, option), merged: 'into-argument' as const }] : [];
  });
}

/** A setting may have changed out of our sight. A node of the call's type then stands at its line, or is the only reader. */
function ranWithOtherNumber(search: Search, argument: Traced): boolean {
  const readers = likeliest(argument).flatMap(({ held }) => forwardReaders(held.wire));
  const isLike = (op: Op): boolean =>
    Boolean(search.rule?.types?.includes(op.node.type)) && op.operands.some((wire) => wire.isConstant);
  const free = readers.filter((op) => !search.isClaimed(op));
  const isHere = (op: Op): boolean => search.stacks.evidence(op.node, search.operation) >= Evidence.Site;
  return free.some((op) => isLike(op) && (free.length === 1 || isHere(op)));
}

/** A node that was made here, and that nothing has taken, shows that the call did not vanish. */
const hasOwnNode = (search: Search): boolean =>
  Boolean(search.rule?.mayVanish) &&
  search.flow.ops.some(
    (op) =>
      search.rule?.types?.includes(op.node.type) &&
      isExpressible(op) &&
      !search.isClaimed(op) &&
      search.stacks.evidence(op.node, search.operation) === Evidence.Chain,
  );

const hasOwnReader = (search: Search, option: Option): boolean =>
  search
    .wiresOf(option)
    .some(({ readers }) =>
      readers.some(
        ({ node }) =>
          node.pass === 'forward' &&
          search.stacks.evidence(node, search.operation) === Evidence.Chain &&
          search.rule?.castsTo,
      ),
    );

/** Every value in reach of the arguments. Only a later operator that reads one can make it the answer. */
export function guesses(
  search: Search,
  starts: readonly Start[] = startsOf(search, { lenient: true, strict: false }),
): Option[] {
  const each = starts.map((start) => {
    const nearest = start.region.toSorted((a, b) => a.gap - b.gap || b.op.id - a.op.id).slice(0, MOST_GUESSES);
    return nearest.flatMap((end) => end.op.outputs.map((wire) => [wire, { start, end }] as const));
  });
  return [...new Map(each.flat())]
    .slice(0, 2 * MOST_GUESSES)
    .map(([wire, { start, end }]) => ({ ...optionAt(search, start, end, wire, 3, false), uses: new Map() }));
}

/** The options of one item of a tuple that a library call returns. */
export function itemOptions(search: Search, starts: readonly Start[], { madeBy }: ResultItem): Option[] {
  const picked = starts.flatMap((start) => {
    const members = naturalEnds(start.region).flatMap((end) => ancestorsOf(start.region, end));
    return madeBy.flatMap((pattern) => {
      const [type, slot] = pattern.split(':');
      const ofType = [...new Set(members)].filter((member) => member.op.node.type === type);
      const end = slot === undefined || ofType.length === 1 ? ofType.at(-1) : undefined;
      const wire = end?.op.outputs[Number(slot ?? 0)];
      return end && wire ? [{ ...optionAt(search, start, end, wire, 0, true), held: { wire, shape: wire.shape } }] : [];
    });
  });
  return picked.length ? picked : guesses(search, starts);
}
