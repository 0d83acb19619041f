/** Calls whose result is a tuple of tensors. */
import type { Callee } from '../../../run/dialect';
import type { Abstract, Operation, Option, Traced } from '../../interpret/model';
import { sequence } from '../../interpret/values';
import type { DumpedCall } from '../search';
import { likeliest, passing, traced } from '../traced';
import { NO_NODE } from './holes';

export const describeCall = ({ name, path, object, keywords }: Operation): Callee => ({
  name,
  path: object?.kind === 'object' ? object.path : path,
  keywords: [...keywords.keys()],
});

/** The tuple that a node with several results stands for, or else the value itself. */
export function unpackNode(
  { dialect, stacks }: DumpedCall,
  whole: Traced,
  operation: Operation,
  add: (item: Traced) => Traced,
  hasRule: boolean,
): Abstract {
  const slotsOf = ({ held, ops }: Option): readonly number[] | undefined => {
    const { node } = held.wire.op;
    if (hasRule) return dialect.tupleSlots(node, describeCall(operation));
    // A primitive that the user's own code calls returns all its results.
    const isDirect =
      ops.length === 1 &&
      stacks.isUnshared(node) &&
      !stacks.entryFrame(node) &&
      stacks.isAt(node.stacks[0]![0]!, operation.site);
    return isDirect && node.outputs.length > 1 ? [...node.outputs.keys()] : undefined;
  };
  const [best] = likeliest(whole);
  const slots = best?.ops.length ? slotsOf(best) : undefined;
  if (!slots) return whole;
  const item = (_: number, i: number): Traced => {
    const options = whole.options.flatMap((option) => {
      const wire = option.held.wire.op.outputs[slotsOf(option)?.[i] ?? -1];
      return wire ? [{ ...passing(whole, option), held: { wire, shape: wire.shape } }] : [];
    });
    return add(traced({ options, args: [whole], open: options.length ? undefined : 'constant', reason: NO_NODE }));
  };
  return sequence('tuple', slots.map(item));
}
