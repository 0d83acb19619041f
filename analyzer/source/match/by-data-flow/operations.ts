/** Lists the ways in which one operation can correspond to a rewritten graph, by the form that the dialect gives it. */
import type { OperatorRule, ResultItem } from '../../../run/dialect';
import type { Option } from '../../interpret/model';
import { Cost } from '../costs';
import { Evidence } from '../evidence';
import type { Op } from '../flow';
import { ofTargetType } from '../options/casts';
import { isSingle, matchSingle } from '../options/single';
import { isExpressible, type Search } from '../search';
import { likeliest } from '../traced';
import { matchComposite, naturalEnds, optionAt, type Start, startsOf } from './composite';
import { ancestorsOf, type Growth } from './region';

const MOST_GUESSES = 64;

export const PLAIN: Growth = { lenient: false, strict: false };
const LENIENT: Growth = { lenient: true, strict: false };
const AS_LAYER: readonly Growth[] = [
  { lenient: false, strict: true },
  { lenient: true, strict: true },
];

const grown = (search: Search, growth: Growth, allowLost: boolean): Option[] =>
  matchComposite(search, startsOf(search, growth, allowLost), growth.strict);

export function findOptions(search: Search, allowLost: boolean): Option[] {
  const {
    rule,
    operation: { object },
  } = search;
  if (isSingle(rule)) return findSingle(search, rule, allowLost);
  const isAltered = object?.kind === 'object' && rule?.unlessKeywords?.some((name) => object.keywords.has(name));
  for (const growth of [
    ...(rule?.form === 'layer' && !isAltered ? AS_LAYER : []),
    PLAIN,
    ...(object ? [LENIENT] : []),
  ]) {
    const options = grown(search, growth, allowLost);
    if (options.some((option) => option.sure)) return options;
  }
  return [];
}

function findSingle(search: Search, rule: OperatorRule, allowLost: boolean): Option[] {
  const { options, refuted } = matchSingle(search, rule, allowLost);
  const verified = options.filter((option) => option.verified);
  const fitting = ofTargetType(search, verified.length ? verified : options);
  if (fitting.length && !allowLost && hasOtherForm(search)) {
    const isOtherForm = ({ ops }: Option): boolean => ops.every(({ node }) => !rule.types?.includes(node.type));
    return [...fitting, ...grown(search, PLAIN, false).filter(isOtherForm)];
  }
  if (refuted || options.length || allowLost) return fitting;
  // Some versions and argument types compile the same call to other nodes.
  const other = rule.mayVanish || rule.castsTo ? [] : grown(search, PLAIN, false);
  return other.filter((option) => !option.sure || option.onSite || rule.shape === 'index');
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

/** Every value in reach of the arguments. Only a later operator that reads one can make it the answer. */
export function guesses(search: Search, starts: readonly Start[] = startsOf(search, LENIENT)): Option[] {
  const each = starts.map((start) => {
    const nearest = start.region.toSorted((a, b) => a.gap - b.gap || b.op.id - a.op.id).slice(0, MOST_GUESSES);
    return nearest.flatMap((end) => end.op.outputs.map((wire) => [wire, { start, end }] as const));
  });
  return [...new Map(each.flat())]
    .slice(0, 2 * MOST_GUESSES)
    .map(([wire, { start, end }]) => ({ ...optionAt(search, start, end, wire, Cost.guess, false), uses: new Map() }));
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
