/**
 * Matching by data flow, for a compiler that folds, merges, reorders and drops nodes. An operation's nodes are those
 * that read its arguments, and stacks are only hints.
 */
import type { Shape } from '../../../tensor/types';
import type { Abstract } from '../../interpret/model';
import { NONE } from '../../interpret/values';
import { Evidence } from '../evidence';
import type { Op } from '../flow';
import { shapeOfIdleCast } from '../options/casts';
import { hole } from '../options/holes';
import { viewOptions } from '../options/views';
import type { Search } from '../search';
import { rangesText, select } from '../settings/indexing';
import { permutation, resultShape } from '../settings/shapes';
import type { Strategy } from '../strategy';
import { shapeOf } from '../traced';
import { argumentsOf, asPassed } from './arguments';
import { startsOf } from './composite';
import { findOptions, guesses, itemOptions, PLAIN } from './operations';
import { SharedStacks } from './stacks';

const followsBackward = (value: Abstract): boolean =>
  value.kind === 'traced' &&
  (value.open === 'gradient' ||
    (value.options.length > 0 && value.options.every(({ held }) => held.wire.op.node.pass !== 'forward')));

/** Whether a value is a tuple of gradients, or of what was made from them. */
const isGradientTuple = (value: Abstract): boolean => value.kind === 'sequence' && value.items.some(followsBackward);

/** The compiler drops a subscript that takes everything, and a transposition that moves only axes of length 1. */
function shapeOfIdleMove({ rule, operation }: Search): Shape | undefined {
  const [first, second = NONE] = operation.args;
  const shape = first?.kind === 'traced' ? shapeOf(first) : undefined;
  if (!rule || !shape) return undefined;
  if (rule.shape === 'index') {
    const taken = select(shape, second);
    const whole = shape.map((count) => ({ start: 0, count, step: 1 }));
    return taken && rangesText(taken.ranges, shape) === rangesText(whole, shape) ? taken.shape : undefined;
  }
  if (rule.shape !== 'transpose' && rule.shape !== 'swapaxes') return undefined;
  const long = permutation(rule.shape, operation, shape.length)?.filter((axis) => shape[axis] !== 1);
  return long?.every((axis, i) => axis > (long[i - 1] ?? -1)) ? resultShape(rule.shape, operation, shape) : undefined;
}

export const byDataFlow: Strategy = {
  readStacks: (sources, dialect) => new SharedStacks(sources, dialect),

  showsInputs: () => true,
  argumentsOf,
  asPassed,
  calleeClues: (tensors) =>
    tensors.flatMap(({ options }) => options.flatMap(({ held }) => [...held.wire.readers, ...held.wire.views])),
  callbackClues: () => [],

  find: findOptions,
  findTuple(search) {
    const starts = startsOf(search, PLAIN);
    const own = starts.flatMap(({ region }) => region.filter((member) => member.own && !search.isClaimed(member.op)));
    const found = own.some((member) => member.evidence >= Evidence.Site) ? 'exact' : 'found';
    return { outcome: own.length ? found : 'failed', optionsOf: (item) => itemOptions(search, starts, item) };
  },
  findView: (search, argument) => ({
    options: viewOptions(search, argument, ({ node }) => !search.stacks.entryFrame(node)),
    ops: [],
  }),
  unchangedShape: (search) => (search.rule?.castsTo ? shapeOfIdleCast(search) : shapeOfIdleMove(search)),
  isFolded({ tensors, flow, weights, operation }) {
    const isOwnWeight = ({ node }: Op): boolean => node.kind === 'weight' && weights.owns(operation.object, node);
    return tensors.every(({ open }) => open === 'constant') && !flow.ops.some(isOwnWeight);
  },
  absorbsGradients: ({ object, args }) => object !== undefined && args.some(isGradientTuple),
  partsOf: (search) => guesses(search),
  hole: (search) => hole(search, guesses),
  unnamedWeight: { open: 'lost', reason: 'no weight of the graph is known to have its name' },
  mayCarry: () => true,
  passedOver: () => [],

  hasOwnNodes: false,
  hasGaps: false,
  predecessors: (ops, index) => ops[index]!.operands.map((wire) => wire.op),
};
