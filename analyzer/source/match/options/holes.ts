/** Values that no node was found for. Later operations may still find their own nodes behind them. */
import { sameShape } from '../../../tensor/types';
import type { Operation, Option, Traced } from '../../interpret/model';
import { numberOf } from '../../interpret/values';
import { Cost } from '../costs';
import { Evidence } from '../evidence';
import { forwardReaders, type Op } from '../flow';
import { isExpressible, type Search } from '../search';
import { shapeOf, standing } from '../traced';

export const NO_NODE = 'Graphstep could not tie it to a node of the graph';
const UNREAD_ITEM = 'library code made it, and no operator of the script shows which value it is';
/** How many options of each argument the operation may have been folded into. */
const MOST_FOLDED = 8;

export const isKeyLookup = ({ name, args: [, key] }: Operation): boolean =>
  name === '__getitem__' && key?.kind === 'constant' && typeof key.value === 'string';

/** Whether a product with a number may have been folded into the next one, and so have run without a node. */
export function mayBeFolded({ rule, tensors, stacks, dialect }: Search): boolean {
  const [tensor, other] = tensors.filter(({ open }) => open !== 'constant');
  const isFolded = ({ node, operands }: Op): boolean =>
    Boolean(rule?.types?.includes(node.type)) &&
    stacks.isFromOldCompiler(node) &&
    operands.some((wire) => wire.isConstant);
  const isProduct = rule === dialect.operator({ name: '__mul__' }) && !other;
  return isProduct && Boolean(tensor?.options.some(({ held }) => forwardReaders(held.wire).some(isFolded)));
}

export function hole(search: Search, guesses: (search: Search) => Option[]): Partial<Traced> {
  const { tensors, operation, stacks } = search;
  const [first] = tensors;
  // An item of what a library call returned can be an item of a tuple or a dict, and need not be a slice.
  const isItem = operation.name === '__getitem__' && first?.parts && numberOf(operation.args[1]) !== undefined;
  if (first && (isItem || isKeyLookup(operation))) {
    first.refused = true;
    const options = first.parts?.() ?? first.options.map(({ held }) => standing(held.wire, false));
    return { options, open: 'lost', reason: UNREAD_ITEM };
  }
  const folded = tensors
    .flatMap((tensor) => tensor.options.slice(0, MOST_FOLDED).map((option) => [tensor, option] as const))
    .map((restsOn): Option => {
      const [, option] = restsOn;
      const viewed = option.held.wire.views.some(
        ({ node }) => !search.rule && stacks.evidence(node, operation) >= Evidence.Callee,
      );
      return {
        ...standing(option.held.wire, false, Cost.guess),
        held: { wire: option.held.wire },
        restsOn,
        merged: viewed ? undefined : 'into-next',
      };
    });
  const gradient = tensors.find(({ open }) => open === 'gradient');
  const options = [...guesses(search), ...folded];
  return { options, open: gradient ? 'gradient' : 'lost', parts: () => options, reason: gradient?.reason ?? NO_NODE };
}

/** One item of what a call made of a tuple. It is its argument or follows from that, and only a reader shows which. */
export function madeFrom(argument: Traced): Partial<Traced> {
  const shape = shapeOf(argument);
  const wires = new Set(argument.options.map(({ held }) => held.wire));
  for (const { readers } of wires) {
    const results = readers
      .filter((op) => isExpressible(op) && op.node.overwrites.length === 0)
      .flatMap(({ outputs }) => outputs);
    for (const wire of results) if (shape && wire.shape && sameShape(shape, wire.shape)) wires.add(wire);
  }
  const options = [...wires].map((wire) => standing(wire, false, Cost.guess));
  return {
    options,
    args: [argument],
    shape,
    open: argument.open === 'gradient' ? 'gradient' : 'lost',
    reason: UNREAD_ITEM,
  };
}
