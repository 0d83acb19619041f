/** What the variables of a traced call hold. */
import type { Occurrence, TracedValue } from '../../run/trace';

/** A value, with the occurrence that gave it. Its tensors are that occurrence's. */
export interface Binding {
  readonly value: TracedValue;
  /** The occurrence's index. */
  readonly at: number;
  /** For a sequence that grew, what the variable held before. */
  readonly earlier?: Binding;
}

export type Bindings = ReadonlyMap<string, Binding>;

export function bind({ event }: Occurrence, at: number, variables: Bindings): Bindings {
  if (event.variables.size === 0 && event.deleted.length === 0) return variables;
  const bound = new Map(variables);
  for (const [name, value] of event.variables) {
    const hasGrown = value.kind === 'sequence' && value.kept > 0;
    bound.set(name, { value, at, earlier: hasGrown ? variables.get(name) : undefined });
  }
  for (const name of event.deleted) bound.delete(name);
  return bound;
}

/** A sequence that grew line by line holds only each line's new items. */
export function itemsOf(binding: Binding): Binding[] | undefined {
  const parts: Binding[][] = [];
  let wanted: number | undefined;
  for (let part: Binding | undefined = binding; part?.value.kind === 'sequence'; part = part.earlier) {
    const { value, at } = part;
    if (wanted !== undefined && value.kept + value.items.length !== wanted) break;
    parts.push(value.items.map((item) => ({ value: item, at })));
    wanted = value.kept;
    if (wanted === 0) return parts.reverse().flat();
  }
  return undefined;
}
