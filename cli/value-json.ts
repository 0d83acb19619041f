import { UserError } from '../analyzer/common/errors';
import { elementCount, knownFacts, readElements, statistics, type Tensor, type Value } from '../analyzer/tensor';

/** Larger tensors are given by their statistics alone. */
const MAX_ELEMENTS = 1000;

export type ValueJson =
  | { kind: 'constant'; value: number | boolean | string | null }
  | { kind: 'sequence'; items: ValueJson[] }
  | { kind: 'object'; label: string }
  | { kind: 'missing'; reason: string; damaged: boolean }
  | Awaited<ReturnType<typeof tensorJson>>;

async function tensorJson(tensor: Tensor) {
  const { dtype, shape } = knownFacts(tensor);
  const { min, max, mean, nanCount, positiveInfCount, negativeInfCount, hasNonFinite } = await statistics(tensor);
  const count = elementCount(tensor.shape);
  const listed = tensor.kind !== 'summary' && !tensor.dtype.startsWith('complex') && count <= MAX_ELEMENTS;
  const elements = listed ? [...readElements(tensor, 0, count)] : undefined;
  return {
    kind: 'tensor' as const,
    dtype,
    shape,
    min,
    max,
    mean,
    nanCount,
    positiveInfCount,
    negativeInfCount,
    hasNonFinite,
    elements,
  };
}

/** A value as `--json` prints it. */
export async function valueJson(value: Value): Promise<ValueJson> {
  const reading = value.kind === 'tensor' ? value.read() : value;
  switch (reading.kind) {
    case 'constant':
      return { kind: 'constant', value: reading.value };
    case 'object':
      return { kind: 'object', label: reading.label };
    case 'missing':
      return { kind: 'missing', reason: reading.reason, damaged: reading.damaged ?? false };
    case 'sequence':
      return { kind: 'sequence', items: await Promise.all(reading.items.map(valueJson)) };
    default:
      return tensorJson(reading).catch((error: unknown) => {
        if (error instanceof UserError) return { kind: 'missing', reason: error.message, damaged: true };
        throw error;
      });
  }
}
