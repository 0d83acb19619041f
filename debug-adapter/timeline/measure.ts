import { UserError } from '../../analyzer/common/errors';
import type { Reading, Tensor } from '../../analyzer/tensor';
import { toFigure } from '../../protocol/adapter/tensor';
import type { Measured } from '../../protocol/adapter/timeline';

export function present(reading: Reading): Tensor {
  if (reading.kind === 'missing') throw new UserError(`Not in the dump: ${reading.reason}`);
  return reading;
}

/** A number that cannot be had gives its reason, so that the rest of its step still shows. */
export async function measure(compute: () => number | Promise<number>): Promise<Measured> {
  try {
    return { value: toFigure(await compute()) };
  } catch (error) {
    if (error instanceof UserError) return { reason: error.message };
    throw error;
  }
}
