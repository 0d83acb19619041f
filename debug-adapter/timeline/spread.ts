/** A tensor's statistics and percentiles in one step. */
import { BYTES_PER_ELEMENT, elementCount, readElements, type Reading, statistics } from '../../analyzer/tensor';
import type { DenseTensor } from '../../analyzer/tensor';
import { PERCENTILES, type Tracks } from '../../protocol/adapter/timeline';

/** A larger tensor is read only when the user asks, since the timeline reads it once for each step. */
const LARGEST_UNASKED_BYTES = 2 ** 28;
/** Percentiles of a larger tensor come from this many elements, in runs spread evenly over it. */
const SAMPLE = 2 ** 16;
const SAMPLE_RUNS = 256;

function sampleOf(tensor: DenseTensor): Float64Array {
  const count = elementCount(tensor.shape);
  if (count <= SAMPLE) return readElements(tensor, 0, count);
  const length = SAMPLE / SAMPLE_RUNS;
  const sample = new Float64Array(SAMPLE);
  for (let run = 0; run < SAMPLE_RUNS; run++) {
    const start = Math.floor((run * (count - length)) / (SAMPLE_RUNS - 1));
    sample.set(readElements(tensor, start, length), run * length);
  }
  return sample;
}

/** NumPy's `percentile`, with its linear interpolation. */
function percentilesOf(values: Float64Array): number[] | undefined {
  const sorted = values.filter(Number.isFinite).sort();
  if (sorted.length === 0) return undefined;
  return PERCENTILES.map((percent) => {
    const place = (percent / 100) * (sorted.length - 1);
    const share = place % 1;
    return sorted[Math.floor(place)]! * (1 - share) + sorted[Math.ceil(place)]! * share;
  });
}

const finite = (value?: number): number | undefined => (Number.isFinite(value) ? value : undefined);

export async function spreadOf(reading: Reading, anySize: boolean): Promise<Tracks['tensor']> {
  if (reading.kind === 'missing') return { reason: `Not in the dump: ${reading.reason}` };
  const bytes = elementCount(reading.shape) * BYTES_PER_ELEMENT[reading.dtype];
  if (reading.kind !== 'summary' && bytes > LARGEST_UNASKED_BYTES && !anySize) return { bytes };
  const known = await statistics(reading);
  const { count, nanCount, positiveInfCount, negativeInfCount, zeroCount, min, max, mean } = known;
  // Recorded statistics may lack the counts, and still show a NaN or an infinity in a bound or the mean.
  const isBroken = [min, max, mean].some((value) => value !== undefined && !Number.isFinite(value));
  return {
    broken: [
      isBroken && reading.kind === 'summary',
      known.hasNonFinite,
      nanCount,
      positiveInfCount,
      negativeInfCount,
    ].some(Boolean),
    nans: nanCount,
    infinities: positiveInfCount === undefined ? undefined : positiveInfCount + (negativeInfCount ?? 0),
    zeros: zeroCount,
    min: finite(min),
    max: finite(max),
    mean: finite(mean),
    ...(reading.kind !== 'summary' && { percentiles: percentilesOf(sampleOf(reading)), estimated: count > SAMPLE }),
  };
}
