/** Walks the bad elements of a result beside the operands' elements at the same places. */
import { type DenseTensor, readElements } from '../../../tensor';
import { pace } from '../../../tensor/pacing';
import { saturationOf, surelySaturates } from '../../../tensor/saturation';
import { elementCount, type Shape } from '../../../tensor/types';
import { isDense } from './health';
import type { Operand } from './operands';

const PAGE = 2 ** 16;

/** The element of an operand that goes into the result's element number `index`. */
export type Lookup = (index: number) => number;

/** A value that the device clamped is read as the infinity that it stands for. */
function readPage(tensor: DenseTensor, start: number): Float64Array {
  const [page, limit] = [readElements(tensor, start, PAGE), surelySaturates(tensor) && saturationOf(tensor)];
  return limit ? page.map((value) => (Math.abs(value) >= limit ? value * Infinity : value)) : page;
}

function pagedLookup(tensor: DenseTensor): Lookup {
  let start = 0;
  let page: Float64Array = new Float64Array();
  return (index) => {
    if (index < start || index >= start + page.length) {
      start = index - (index % PAGE);
      page = readPage(tensor, start);
    }
    return page[index - start]!;
  };
}

/** From an element of a result to the operand's element that broadcasts to it. Undefined if the shapes do not fit. */
export function broadcastIndex(from: Shape, to: Shape): ((index: number) => number) | undefined {
  const count = elementCount(from);
  if (count === elementCount(to)) return (index) => index;
  if (count === 1) return () => 0;
  const [own, full] = [from.toReversed(), to.toReversed()];
  if (own.some((size, axis) => size !== 1 && size !== full[axis])) return undefined;
  return (index) => {
    let position = 0;
    for (let axis = 0, stride = 1, rest = index; axis < own.length; axis++) {
      if (own[axis] !== 1) position += (rest % full[axis]!) * stride;
      stride *= own[axis]!;
      rest = Math.floor(rest / full[axis]!);
    }
    return position;
  };
}

/** Undefined for an operand whose elements are not known, or do not line up with a result of that shape. */
export function lookupOf(operand: Operand, shape: Shape): Lookup | undefined {
  const literal = operand.sources[0]?.node.literal;
  if (typeof literal === 'number' || typeof literal === 'boolean') return () => Number(literal);
  const reading = operand.read();
  if (!isDense(reading)) return undefined;
  const [place, lookup] = [broadcastIndex(reading.shape, shape), pagedLookup(reading)];
  return place && ((index) => lookup(place(index)));
}

/** Calls `visit` for each NaN and Inf in order, until it returns true. */
export async function eachBadElement(
  tensor: DenseTensor,
  signal: AbortSignal | undefined,
  visit: (index: number, value: number) => boolean | void,
): Promise<void> {
  for (let start = 0; start < elementCount(tensor.shape); start += PAGE) {
    await pace(signal);
    const page = readPage(tensor, start);
    for (let i = 0; i < page.length; i++) if (!Number.isFinite(page[i]) && visit(start + i, page[i]!)) return;
  }
}

/** Such as `[2, 0]`. */
export function indexText(index: number, shape: Shape): string {
  const indexes = shape.map((size, axis) => Math.floor(index / elementCount(shape.slice(axis + 1))) % size);
  return `[${indexes.join(', ')}]`;
}
