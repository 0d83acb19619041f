/** Files of elements, as the viewer names and reads them. */
import fs from 'node:fs';
import type { Content, Source } from '../../protocol/adapter/tensor';
import { UserError } from '../common/errors';
import { readNpyLayout } from '../formats/npy/header';
import { fromTensor, lazy, type LazyArray } from '../tensor/arrays/array';
import { decode } from '../tensor/blocks';
import { partType } from '../tensor/dtype';
import { formatShape } from '../tensor/format';
import { following } from '../tensor/pack/follow';
import { onFile } from '../tensor/storage';
import { BYTES_PER_ELEMENT, elementCount, type StoredTensor } from '../tensor/types';

function stampOf(file: string): string {
  const { size, mtimeMs } = fs.statSync(file);
  return `${size} ${mtimeMs}`;
}

/** Absent for a packed tensor, whose checksums vouch for it wherever it moves. */
const stampOfTensor = (tensor: StoredTensor): string | undefined =>
  onFile(tensor.file, () => following(tensor, ({ file, member }) => (member?.seal ? undefined : stampOf(file))));

export function sourceOf(tensor: StoredTensor): Source {
  const { dtype, shape, file, offset, storedAs, tiling, member } = tensor;
  return { dtype, shape, file, offset, storedAs, tiling, member, stamp: stampOfTensor(tensor) ?? '' };
}

/** Reads the header alone. */
export function openFile(file: string): Content {
  const stamp = onFile(file, () => stampOf(file));
  const { payloadBytes, ...layout } = onFile(file, () => readNpyLayout(file));
  const needed = elementCount(layout.shape) * BYTES_PER_ELEMENT[layout.dtype];
  if (!(payloadBytes >= needed)) {
    const type = `${layout.dtype} ${formatShape(layout.shape)}`;
    throw new UserError(
      `Cannot read ${file}: it is cut off. ${type} needs ${needed} bytes, and it has ${payloadBytes}.`,
    );
  }
  const extra = payloadBytes - needed;
  const note = extra > 0 ? `${extra} more bytes follow this array in the file, and are not shown.` : undefined;
  return { kind: 'elements', source: { ...layout, file, stamp }, note };
}

/** Reads single bytes, and turns each number's bytes round. */
function swapped({ dtype, shape, file, offset }: StoredTensor): LazyArray {
  const width = BYTES_PER_ELEMENT[dtype];
  const part = BYTES_PER_ELEMENT[partType(dtype)];
  const bytes = fromTensor({ kind: 'stored', dtype: 'uint8', shape: [elementCount(shape) * width], file, offset });
  return lazy(dtype, shape, (selection) => {
    const wanted =
      selection instanceof Float64Array
        ? new Float64Array(selection.length * width).map(
            (_, i) => selection[Math.floor(i / width)]! * width + (i % width),
          )
        : { start: selection.start * width, length: selection.length * width };
    const buffer = Buffer.from(new Uint8Array(bytes.take(wanted) as Float64Array).buffer);
    return decode(part === 2 ? buffer.swap16() : part === 4 ? buffer.swap32() : buffer.swap64(), dtype);
  });
}

/** The elements as they lie in the file. For Fortran order, that is the transposed array. */
export function storedArray({ stamp, bigEndian, fortranOrder, ...source }: Source): LazyArray {
  const tensor = { ...source, kind: 'stored', shape: fortranOrder ? source.shape.toReversed() : source.shape } as const;
  if ((stampOfTensor(tensor) ?? stamp) !== stamp)
    throw new UserError(`${source.file} has changed since it was opened.`);
  return bigEndian ? swapped(tensor) : fromTensor(tensor);
}
