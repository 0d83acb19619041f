/** Reads the values of an event file. Each function throws an error whose message is the cause. */
import { decode, toDoubles } from '../../tensor/blocks';
import { BYTES_PER_ELEMENT, elementCount } from '../../tensor/types';
import { readRecord } from '../summary/log-file';
import type { Item } from '../summary/log-index';
import { toNumber } from '../summary/messages';
import { checkedPng, type Histogram } from '../summary/values';
import { dtypeOf } from '../tensorflow/tensors';
import { decodeEvent, type HistogramMessage, type TensorMessage, type ValueMessage } from './messages';

/** The strings of an image tensor begin with its width and height. */
export const IMAGE_HEAD = 2;

export function numbersOf(tensor: TensorMessage): ArrayLike<number> {
  const { code, shape, content, singles, doubles, ints, longs, halves } = tensor;
  const dtype = dtypeOf(code);
  if (!dtype || content.length % BYTES_PER_ELEMENT[dtype] > 0) throw new Error('its tensor does not hold numbers');
  const bytes = halves.length > 0 ? new Uint8Array(Uint16Array.from(halves).buffer) : content;
  const numbers =
    bytes.length > 0 ? toDoubles(decode(bytes, dtype)) : singles.concat(doubles, ints, longs.map(toNumber));
  if (numbers.length === elementCount(shape?.dimensions.map(({ size }) => toNumber(size)) ?? [])) return numbers;
  throw new Error('the elements of its tensor do not fill the shape');
}

/** Each row of the tensor is a bucket's left edge, right edge and count. A NaN or Inf among the values spoils the edges. */
function fromTensor(tensor: TensorMessage): Omit<Histogram, 'step'> {
  const numbers = numbersOf(tensor);
  if (numbers.length % 3 > 0) throw new Error('its tensor is no histogram');
  const buckets = Array.from({ length: numbers.length / 3 }, (_, i) => ({
    left: numbers[3 * i]!,
    width: numbers[3 * i + 1]! - numbers[3 * i]!,
    count: numbers[3 * i + 2]!,
  }));
  const count = buckets.reduce((total, bucket) => total + bucket.count, 0);
  const counts = { count, nans: 0, infinities: 0 };
  if (buckets.some(({ left, width }) => !Number.isFinite(left + width)))
    return { ...counts, buckets: [], isSpoiled: true };
  return { ...counts, buckets, ...(count > 0 && { min: numbers[0], max: numbers[numbers.length - 2] }) };
}

/** Its outer buckets have no end, so they are cut to the smallest and the largest value. */
function fromLimits({ min, max, count, sum, limits, counts }: HistogramMessage): Omit<Histogram, 'step'> {
  if (limits.length !== counts.length) throw new Error('its histogram has not one edge for each bucket');
  const totals = { count, nans: 0, infinities: 0 };
  const [first, last] = [counts.findIndex(Boolean), counts.findLastIndex(Boolean)];
  if (count > 0 && !Number.isFinite(min + max)) return { ...totals, buckets: [], isSpoiled: true };
  if (first < 0) return { ...totals, buckets: [] };
  const edges = [min, ...limits.slice(first, last), max];
  const buckets = counts
    .slice(first, last + 1)
    .map((inside, i) => ({ left: edges[i]!, width: edges[i + 1]! - edges[i]!, count: inside }));
  return { ...totals, buckets, min, max, sum };
}

export function histogramOf({ histogram, tensor }: ValueMessage): Omit<Histogram, 'step'> {
  if (tensor) return fromTensor(tensor);
  if (histogram) return fromLimits(histogram);
  throw new Error('it no longer holds that histogram');
}

function read({ record, position }: Item): ValueMessage {
  const value = decodeEvent(readRecord(record)).summary?.values[position];
  if (!value) throw new Error('it no longer holds that value');
  return value;
}

export const readHistogram = (item: Item): Histogram => ({ step: item.step, ...histogramOf(read(item)) });

export function readImage(item: Item): Buffer {
  const { image, tensor } = read(item);
  return checkedPng(image?.encoded ?? tensor?.strings[IMAGE_HEAD + (item.sample ?? 0)] ?? new Uint8Array());
}
