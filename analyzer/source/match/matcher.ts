/** Matches one operation to the graph, and settles on its nodes where only one choice is likely. */
import type { ResultItem, ResultPattern } from '../../run/dialect';
import type { Operation, Site } from '../interpret/frame';
import type { Journal } from '../interpret/journal';
import { type Abstract, argumentLeaves, positional, sequence, unknown } from '../interpret/values';
import { startsOf } from './composite';
import { constantResult } from './constants';
import { type Context, isExpressible, type Search } from './context';
import type { Cursor } from './cursor';
import { Evidence } from './evidence';
import type { Op } from './flow';
import { hole, isKeyLookup, madeFrom, mayBeFolded, NO_NODE } from './holes';
import { itemInOrder, matchInOrder, viewInOrder } from './in-order';
import { FOLDED } from './lifting';
import { findOptions, guesses, hasLost, itemOptions, unchangedShape, vanishedOptions, viewOptions } from './operations';
import { propertyOf } from './properties';
import { subscriptsOfSplit } from './splits';
import type { Tally } from './tally';
import { likeliest, type Option, passing, shapeOf, traced, type Traced } from './traced';
import { describeCall, unpackNode } from './tuples';

const ONE_OF = 'the call made several tensors, and nothing shows which of them this is';
const CALLED_BACK = 'library code returned it from a function of yours, and no operator shows which value it is';

type Make = (fields: Partial<Traced>) => Traced;

/** An argument of which nothing is known may hide a tensor of the graph. */
function whyConstant({ operation, rule }: Search): string {
  const isPlain = (leaf: Abstract): boolean =>
    leaf.kind === 'traced' ? leaf.reason === FOLDED : leaf.kind !== 'unknown';
  const isKnown =
    operation.object?.kind !== 'unknown' && !operation.incomplete && argumentLeaves(operation).every(isPlain);
  return isKnown || rule?.form === 'fill' ? FOLDED : NO_NODE;
}

export interface MatcherHooks {
  add(value: Traced, site?: Site): Traced;
  /** Steps through the user's own code among the ops of a library call. */
  callBack(operation: Operation, ops: readonly Op[]): void;
}

export class Matcher {
  private isAhead = false;

  constructor(
    private readonly context: Context,
    private readonly journal: Journal,
    private readonly cursor: Cursor,
    private readonly tally: Tally,
    private readonly hooks: MatcherHooks,
  ) {}

  /** The operation's weights and constant tensors must have been lifted. */
  match(operation: Operation): Abstract {
    const { dialect, flow } = this.context;
    const tensors = argumentLeaves(operation).filter((leaf) => leaf.kind === 'traced');
    const rule = dialect.operator(describeCall(operation));
    const [first] = tensors;
    const make: Make = (fields) =>
      this.hooks.add(traced({ args: tensors, operation, reason: NO_NODE, ...fields }), operation.site);
    const search = this.cursor.search({
      ...this.context,
      operation,
      rule,
      tensors,
      runIndex: this.cursor.runOf(tensors),
    });

    const [subject] = operation.args;
    // Such a call hands on whatever it is given: a tuple or a number as well as a tensor.
    if (rule?.form === 'view' && rule.itemwise && subject && subject.kind !== 'traced') return subject;
    if (rule?.itemwise && subject?.kind === 'sequence') {
      return sequence(
        'tuple',
        subject.items.map((item) => (item.kind === 'traced' ? make(madeFrom(item)) : unknown())),
        subject.open,
      );
    }
    if (rule?.form === 'property' && first) return propertyOf(first, rule.property ?? '') ?? unknown();
    if (rule?.form === 'fill' || (flow.runs.length === 1 && this.isConstant(search))) {
      const facts = constantResult(operation, dialect, rule);
      return make({ open: 'constant', reason: whyConstant(search), args: [], mayBeConstant: !rule, ...facts });
    }
    if (isKeyLookup(operation)) return make(hole(search));
    const kept = unchangedShape(search);
    // A list of tensors is stacked first, and so is not its first item.
    if (first && (kept || (rule?.form === 'view' && subject?.kind !== 'sequence'))) {
      const options = kept ? first.options.map((option) => passing(first, option, kept)) : viewOptions(search, first);
      if (dialect.isVerbatim && !dialect.whyUnlogged && !kept)
        this.cursor.claim({ ops: viewInOrder(search), uses: new Map() }, operation);
      return make({ options, open: first.open, args: [first], reason: first.reason });
    }
    if (!rule?.returns) return this.computed(search, make);
    return this.tuple(rule.returns, this.itemFinder(search), make);
  }

  /** The items that a loop or an unpacking takes. Their nodes can lie ahead of the program, and do not move it on. */
  itemsAhead(tensor: Traced, indexes: readonly Abstract[], site: Site): Abstract[] {
    this.isAhead = true;
    const items = this.items(tensor, indexes, site);
    this.isAhead = false;
    return items;
  }

  private items(tensor: Traced, indexes: readonly Abstract[], site: Site): Abstract[] {
    return indexes.map((index) => this.match({ name: '__getitem__', ...positional(tensor, index), site }));
  }

  private computed(search: Search, make: Make): Abstract {
    const { operation, rule, tensors, dialect } = search;
    const [first] = tensors;
    const find = (allowLost: boolean): Option[] | undefined =>
      this.cursor.find(tensors, (runIndex) => findOptions(this.cursor.search({ ...search, runIndex }), allowLost));
    const all = find(false) ?? (hasLost(search) ? find(true) : undefined) ?? [];
    // Two operations share a node only if they have the same arguments, which a guess does not show.
    const fresh = all.filter(({ ops }) => !ops.every((op) => this.cursor.isClaimed(op)));
    const found = hasLost(search) && fresh.some(({ sure }) => sure) ? fresh : all;
    const isUsual = found.some(({ ops }) => ops.some(({ node }) => rule?.types?.includes(node.type)));
    const subscripts = rule && first && !isUsual && subscriptsOfSplit(operation, rule, shapeOf(first));
    if (subscripts) return sequence('tuple', this.items(first, subscripts, operation.site));
    const options = [...found, ...vanishedOptions(search, found.length === 0)];
    if (!options.some((option) => option.sure || option.ops.length === 0) || this.cursor.spansRuns(search, found)) {
      if (this.isConstant(search)) return make({ open: 'constant', reason: whyConstant(search), args: [] });
      const hasFailed = !tensors.some(({ open }) => open === 'gradient') && !mayBeFolded(search);
      if (hasFailed) this.tally.note('failed');
      if (rule?.form === 'single' || rule?.form === 'binary') this.doubt(search);
      return make({ ...hole(search), hasFailed });
    }
    const best = found.find(({ sure }) => sure);
    if (best && dialect.isVerbatim) {
      const before = this.cursor.reached;
      this.hooks.callBack(operation, best.ops);
      // The user's function went on past these ops, through a compiled function whose stacks lack their callers.
      if (this.cursor.reached > Math.max(before, (best.ops.at(-1)?.id ?? Infinity) + 1))
        return make({ open: 'lost', reason: CALLED_BACK });
    }
    if (best?.isOneOf) {
      this.tally.note('exact');
      this.claim(best, operation);
      const each = found.map((option) => ({ ...option, sure: false }));
      return make({ options: each, open: 'lost', parts: () => each, reason: ONE_OF });
    }
    const parts = (): Option[] =>
      dialect.isVerbatim ? found.map((option) => ({ ...option, sure: false, cost: 3 })) : guesses(search);
    const result = make({
      options,
      open: found.length ? undefined : first?.open,
      parts: rule && (isUsual || rule.shape) ? undefined : parts,
    });
    this.settle(result, operation);
    return unpackNode(this.context, result, operation, (item) => this.hooks.add(item), Boolean(rule));
  }

  /** Finds the nodes of a call that returns a tuple, and gives the options of each item among them. */
  private itemFinder(search: Search): (item: ResultItem) => Option[] {
    if (search.dialect.isVerbatim) {
      const call = matchInOrder(search).find(({ sure }) => sure);
      this.tally.note(call ? 'exact' : 'failed');
      return (item) => (call ? itemInOrder(call, item) : []);
    }
    const starts = startsOf(search, { lenient: false, strict: false });
    const own = starts.flatMap(({ region }) =>
      region.filter((member) => member.own && !this.cursor.isClaimed(member.op)),
    );
    this.tally.note(
      own.length === 0 ? 'failed' : own.some((member) => member.evidence >= Evidence.Site) ? 'exact' : 'found',
    );
    return (item) => itemOptions(search, starts, item);
  }

  private tuple(pattern: ResultPattern, optionsOf: (item: ResultItem) => Option[], make: Make): Abstract {
    if (!('madeBy' in pattern))
      return sequence(
        'tuple',
        pattern.map((part) => this.tuple(part, optionsOf, make)),
      );
    const item = make({ options: optionsOf(pattern), open: 'lost' });
    const [only, other] = likeliest(item);
    if (only && !other && item.operation) this.claim(only, item.operation);
    return item;
  }

  /** An operator of a known type reads none of the values that its arguments were presumed to be. */
  private doubt({ tensors }: Search): void {
    for (const tensor of tensors.filter(({ isPresumed, refused }) => isPresumed && !refused)) {
      tensor.refused = true;
      this.journal.onUndo(() => (tensor.refused = false));
    }
  }

  private isConstant({ dialect, tensors, flow, weights, operation }: Search): boolean {
    const isOwnWeight = ({ node }: Op): boolean => node.kind === 'weight' && weights.owns(operation.object, node);
    return !dialect.isVerbatim && tensors.every(({ open }) => open === 'constant') && !flow.ops.some(isOwnWeight);
  }

  private settle(value: Traced, operation: Operation): void {
    const best = likeliest(value).filter(({ ops }) => ops.some((op) => !this.cursor.isClaimed(op)));
    if (best.length) this.tally.note(best.some((option) => option.onSite) ? 'exact' : 'found');
    else if (likeliest(value).some(({ ops }) => ops.length > 0)) this.tally.note('shared');
    const [only, ...others] = likeliest(value);
    if (only && others.every((option) => option.held.wire === only.held.wire)) this.claim(only, operation);
  }

  private claim(option: Option, operation: Operation): void {
    if (option.ops.some((op) => !this.cursor.isClaimed(op))) this.tally.note('settled');
    const { dialect, flow, stacks } = this.context;
    const passed =
      dialect.isVerbatim && !this.isAhead ? flow.ops.slice(this.cursor.reached, option.ops[0]?.id ?? 0) : [];
    const isLater = (op: Op): boolean =>
      isExpressible(op) && !this.cursor.isClaimed(op) && stacks.liesAhead(op.node, operation.site);
    if (passed.some(isLater)) this.tally.note('skipped');
    this.cursor.claim(option, operation, this.isAhead);
  }
}
