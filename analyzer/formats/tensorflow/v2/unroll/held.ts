import type { PlainPort } from '../../../common/plain-node';

/** A result, or the tensors that were put into a tensor list, whose own value is never recorded. */
export type Held = PlainPort | readonly PlainPort[];

export const portsOf = (held: Held): readonly PlainPort[] => ('node' in held ? [held] : held);
