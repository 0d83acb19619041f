/** Matches one operation to the graph, and settles on its nodes where only one choice is likely. */
import type { ResultItem, ResultPattern } from '../../../run/dialect';
import type { Journal } from '../../interpret/journal';
import type { Abstract, Operation, Option, Site, Traced } from '../../interpret/model';
import { argumentLeaves, positional, sequence, unknown } from '../../interpret/values';
import type { Context } from '../context';
import type { Op } from '../flow';
import { isKeyLookup, madeFrom, mayBeFolded, NO_NODE } from '../options/holes';
import { isSingle } from '../options/single';
import { describeCall, unpackNode } from '../options/tuples';
import { vanishedOptions } from '../options/vanished';
import { hasLost, isExpressible, type Search } from '../search';
import { constantResult } from '../settings/constants';
import { propertyOf } from '../settings/properties';
import { subscriptsOfSplit } from '../settings/splits';
import { likeliest, passing, shapeOf, traced } from '../traced';
import type { Cursor } from './cursor';
import { FOLDED } from './lifting';
import type { Tally } from './tally';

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

/** The result of a call that works item by item, unless it is given just a tensor. */
function itemwiseResult(
  {
    rule,
    operation: {
      args: [subject],
    },
  }: Search,
  make: Make,
): Abstract | undefined {
  // Such a view hands on whatever it is given: a tuple or a number as well as a tensor.
  if (rule?.form === 'view' && subject?.kind !== 'traced') return subject;
  if (subject?.kind !== 'sequence') return undefined;
  const items = subject.items.map((item) => (item.kind === 'traced' ? make(madeFrom(item)) : unknown()));
  return sequence('tuple', items, subject.open);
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
    const { dialect, flow, strategy } = this.context;
    const tensors = argumentLeaves(operation).filter((leaf) => leaf.kind === 'traced');
    const rule = dialect.operator(describeCall(operation));
    const [first] = tensors;
    const make: Make = (fields) =>
      this.hooks.add(traced({ args: tensors, operation, reason: NO_NODE, ...fields }), operation.site);
    const search = this.cursor.search(operation, tensors, rule);

    const itemwise = rule?.itemwise && itemwiseResult(search, make);
    if (itemwise) return itemwise;
    if (rule?.form === 'property' && first) return propertyOf(first, rule.property ?? '') ?? unknown();
    if (rule?.form === 'fill' || (flow.runs.length === 1 && strategy.isFolded(search))) {
      const facts = constantResult(operation, dialect, rule);
      return make({ open: 'constant', reason: whyConstant(search), args: [], mayBeConstant: !rule, ...facts });
    }
    if (isKeyLookup(operation)) return make(strategy.hole(search));
    const options = first && this.passedOn(search, first);
    if (options) return make({ options, open: first.open, args: [first], reason: first.reason });
    if (!rule?.returns) return this.computed(search, make);
    const { outcome, optionsOf } = strategy.findTuple(search);
    this.tally.note(outcome);
    return this.tuple(rule.returns, optionsOf, make);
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

  /** The options of an operation whose result has its argument's elements, in their order. */
  private passedOn(search: Search, argument: Traced): Option[] | undefined {
    const { strategy } = this.context;
    const kept = strategy.unchangedShape(search);
    if (kept) return argument.options.map((option) => passing(argument, option, kept));
    // A list of tensors is stacked first, and so is not its first item.
    if (search.rule?.form !== 'view' || search.operation.args[0]?.kind === 'sequence') return undefined;
    const { options, ops } = strategy.findView(search, argument);
    this.cursor.claim({ ops, uses: new Map() }, search.operation);
    return options;
  }

  private find(search: Search): Option[] {
    const { operation, rule, tensors } = search;
    const find = (allowLost: boolean): Option[] | undefined =>
      this.cursor.find(tensors, (runIndex) =>
        this.context.strategy.find(this.cursor.search(operation, tensors, rule, runIndex), allowLost),
      );
    const all = find(false) ?? (hasLost(search) ? find(true) : undefined) ?? [];
    // Two operations share a node only if they have the same arguments, which a guess does not show.
    const fresh = all.filter(({ ops }) => !ops.every((op) => this.cursor.isClaimed(op)));
    return hasLost(search) && fresh.some(({ sure }) => sure) ? fresh : all;
  }

  private computed(search: Search, make: Make): Abstract {
    const {
      operation,
      rule,
      tensors: [first],
    } = search;
    const found = this.find(search);
    const isUsual = found.some(({ ops }) => ops.some(({ node }) => rule?.types?.includes(node.type)));
    const subscripts = rule && first && !isUsual && subscriptsOfSplit(operation, rule, shapeOf(first));
    if (subscripts) return sequence('tuple', this.items(first, subscripts, operation.site));
    const options = [...found, ...vanishedOptions(search, found.length === 0)];
    if (!options.some((option) => option.sure || option.ops.length === 0) || this.cursor.spansRuns(search, found))
      return make(this.unmatched(search));
    const best = found.find(({ sure }) => sure);
    if (best && this.endsInCallback(operation, best)) return make({ open: 'lost', reason: CALLED_BACK });
    if (best?.isOneOf) {
      this.tally.note('exact');
      this.claim(best, operation);
      const each = found.map((option) => ({ ...option, sure: false }));
      return make({ options: each, open: 'lost', parts: () => each, reason: ONE_OF });
    }
    const result = make({
      options,
      open: found.length ? undefined : first?.open,
      parts: rule && (isUsual || rule.shape) ? undefined : () => this.context.strategy.partsOf(search, found),
    });
    this.settle(result, operation);
    return unpackNode(this.context, result, operation, (item) => this.hooks.add(item), Boolean(rule));
  }

  private unmatched(search: Search): Partial<Traced> {
    const { strategy } = this.context;
    if (strategy.isFolded(search)) return { open: 'constant', reason: whyConstant(search), args: [] };
    const hasFailed = !search.tensors.some(({ open }) => open === 'gradient') && !mayBeFolded(search);
    if (hasFailed) this.tally.note('failed');
    if (isSingle(search.rule)) this.doubt(search);
    return { hasFailed, ...strategy.hole(search) };
  }

  /**
   * Steps through the user's code among a call's ops. It goes on past them where it runs a compiled function, whose
   * stacks lack their callers.
   */
  private endsInCallback(operation: Operation, call: Option): boolean {
    const [before, ops] = [this.cursor.reached, this.context.strategy.callbackClues(call)];
    this.hooks.callBack(operation, ops);
    return this.cursor.reached > Math.max(before, (ops.at(-1)?.id ?? Infinity) + 1);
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

  private settle(value: Traced, operation: Operation): void {
    const best = likeliest(value).filter(({ ops }) => ops.some((op) => !this.cursor.isClaimed(op)));
    if (best.length) this.tally.note(best.some((option) => option.onSite) ? 'exact' : 'found');
    else if (likeliest(value).some(({ ops }) => ops.length > 0)) this.tally.note('shared');
    const [only, ...others] = likeliest(value);
    if (only && others.every((option) => option.held.wire === only.held.wire)) this.claim(only, operation);
  }

  private claim(option: Option, operation: Operation): void {
    if (option.ops.some((op) => !this.cursor.isClaimed(op))) this.tally.note('settled');
    const { strategy, flow, stacks } = this.context;
    const passed = this.isAhead ? [] : strategy.passedOver(flow, this.cursor.reached, option);
    const isLater = (op: Op): boolean =>
      isExpressible(op) && !this.cursor.isClaimed(op) && stacks.liesAhead(op.node, operation.site);
    if (passed.some(isLater)) this.tally.note('skipped');
    this.cursor.claim(option, operation, this.isAhead);
  }
}
