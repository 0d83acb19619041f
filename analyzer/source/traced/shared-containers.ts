/**
 * Python lets a function change its caller's list or dictionary, and MindSpore's compiler gives it a copy. A caller that
 * goes on to read its own sees no change, and neither does a replay. Otherwise the variable holds what Python's would.
 */
import type { CallTrace, TracedValue } from '../../run/trace';
import { type Binding, itemsOf } from './bindings';

/** A container as a function was given it, and as that function left it. */
export interface Change {
  readonly from: Binding;
  to: Binding;
  /** The parameter, for as long as it holds that container. */
  holder?: string;
}

export const isMutable = (value: TracedValue): boolean =>
  value.kind === 'mapping' || (value.kind === 'sequence' && value.type === 'list');

/** Whether two containers hold the same tensors of the graph in the same places. */
export function holdSame(trace: CallTrace, a: Binding, b: Binding): boolean {
  const [one, other] = [a, b].map((binding) => {
    const { value, at } = binding;
    if (value.kind === 'mapping') return [...value.entries.values()].map((entry) => ({ value: entry, at }));
    return itemsOf(binding);
  });
  if (a.value.kind !== b.value.kind || one?.length !== other?.length) return false;
  if (one && other) return one.every((item, i) => holdSame(trace, item, other[i]!));
  const [first, second] = [a, b].map(({ value, at }) =>
    value.kind === 'tensor' ? trace.occurrences[at]?.tensor(value.key)?.port : undefined,
  );
  return first?.node === second?.node && first?.slot === second?.slot;
}
