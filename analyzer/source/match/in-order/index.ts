/**
 * Matching in order, for a verbatim graph: one that holds the nodes that Python made, in that order and with true
 * stacks. An operation's nodes are the next ones at its line.
 */
import { Cost } from '../costs';
import { beforeViews } from '../entry';
import { shapeOfIdleCast } from '../options/casts';
import { hole } from '../options/holes';
import { isSingle } from '../options/single';
import { viewOptions } from '../options/views';
import type { Strategy } from '../strategy';
import { argumentsOf } from './arguments';
import { itemInOrder, matchInOrder, viewInOrder } from './calls';
import { findSingle } from './single';
import { TrueStacks } from './stacks';

export const inOrder: Strategy = {
  readStacks: (sources, dialect) => new TrueStacks(sources, dialect),

  showsInputs: () => true,
  argumentsOf,
  asPassed(_call, operand, isOwn) {
    const { base, shape } = beforeViews(operand, isOwn);
    return { wire: base, shape };
  },
  calleeClues: () => [],
  callbackClues: ({ ops }) => ops,

  find: (search, allowLost) =>
    isSingle(search.rule) ? findSingle(search, search.rule, allowLost) : matchInOrder(search),
  findTuple(search) {
    const call = matchInOrder(search).find(({ sure }) => sure);
    return { outcome: call ? 'exact' : 'failed', optionsOf: (item) => (call ? itemInOrder(call, item) : []) };
  },
  findView: (search, argument) => ({
    options: viewOptions(search, argument, ({ id }) => id >= search.reached),
    ops: viewInOrder(search),
  }),
  unchangedShape: shapeOfIdleCast,
  isFolded: () => false,
  absorbsGradients: () => false,
  partsOf: (_search, found) => found.map((option) => ({ ...option, sure: false, cost: Cost.guess })),
  hole: (search) => hole(search, () => matchInOrder(search).map((option) => ({ ...option, sure: false }))),
  unnamedWeight: { open: 'weight', reason: 'no operator shows which of the variables in the graph it is' },
  // Nothing but its reader shows what a carried value holds, so it cannot confirm a guess.
  mayCarry: ({ sure }) => sure,
  passedOver: ({ ops }, reached, { ops: [first] }) => ops.slice(reached, first?.id ?? 0),

  hasOwnNodes: true,
  hasGaps: false,
  predecessors: (ops, index) => ops.slice(Math.max(0, index - 1), index),
};
