/** Named tensors that stand by themselves, as those of a checkpoint do. */
import type { Reading, Shape } from '../tensor/types';

export interface Weight {
  /** Absent if it cannot be read. */
  readonly shape?: Shape;
  /** Its elements in order. Only a file that slices a large tensor has several, which are then flat. */
  readonly pieces: readonly Reading[];
}

export type Weights = ReadonlyMap<string, Weight>;

export const wholeWeight = (reading: Reading): Weight => ({
  shape: reading.kind === 'missing' ? undefined : reading.shape,
  pieces: [reading],
});
