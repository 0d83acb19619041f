/** Reads the bytes behind a tensor. */
import fs from 'node:fs';
import { causeOf, UserError } from '../common/errors';
import { type Block, decodeAs } from './blocks';
import { following } from './pack/follow';
import { sealCheck } from './pack/seal';
import { onlyStatistics } from './summary';
import { untile } from './tiling';
import {
  BYTES_PER_ELEMENT,
  type DType,
  elementCount,
  type InlineTensor,
  type Shape,
  type StoredTensor,
  type Tensor,
} from './types';

/** A tensor whose elements were recorded. */
export type DenseTensor = StoredTensor | InlineTensor;

/** Fills `target` with the bytes of the elements from number `start` on. */
export type ByteReader = (target: Uint8Array, start: number) => void;

export const storageType = (tensor: DenseTensor): DType =>
  (tensor.kind === 'stored' ? tensor.storedAs : undefined) ?? tensor.dtype;

export function requireElements(tensor: Tensor): DenseTensor {
  if (tensor.kind !== 'summary') return tensor;
  throw onlyStatistics(tensor, ', and this needs its elements');
}

/** Runs a file operation, and turns its failure into an error that names the file. */
export function onFile<T>(file: string, operation: () => T): T {
  try {
    return operation();
  } catch (error) {
    throw new UserError(`Cannot read ${file}: ${causeOf(error)}.`);
  }
}

/** Lends `use` a reader of the tensor's bytes. A file stays open only for that call. */
export function withReader<T>(tensor: DenseTensor, use: (read: ByteReader) => T): T {
  const width = BYTES_PER_ELEMENT[storageType(tensor)];
  if (tensor.kind === 'inline') {
    return use((target, start) => {
      const bytes = tensor.bytes.subarray(start * width, start * width + target.length);
      if (bytes.length < target.length) throw new UserError('The tensor holds fewer bytes than its shape needs.');
      target.set(bytes);
    });
  }
  const { current, descriptor } = onFile(tensor.file, () =>
    following(tensor, (current) => ({ current, descriptor: fs.openSync(current.file, 'r') })),
  );
  const { file, offset, tiling } = current;
  const requireIntact = sealCheck(current, descriptor);
  const read: ByteReader = (target, start) => {
    for (let done = 0; done < target.length;) {
      const position = (tiling?.start ?? offset) + start * width + done;
      const got = onFile(file, () => fs.readSync(descriptor, target, done, target.length - done, position));
      if (got === 0) throw new UserError(`Cannot read ${file}: the file is cut off before the tensor's end.`);
      onFile(file, () => requireIntact(position, got));
      done += got;
    }
  };
  try {
    return use(tiling ? untile(read, tiling.axes, width, (offset - tiling.start) / width) : read);
  } finally {
    fs.closeSync(descriptor);
  }
}

/** For a reader that knows nothing of packs: the tensor where it is now, once its checksums are seen to hold. */
export function asPlainFile(tensor: DenseTensor): DenseTensor {
  if (tensor.kind !== 'stored' || !tensor.member) return tensor;
  return onFile(tensor.file, () =>
    following(tensor, (current) => {
      const descriptor = fs.openSync(current.file, 'r');
      try {
        sealCheck(current, descriptor)(current.member!.start, current.member!.seal?.length ?? 0);
      } finally {
        fs.closeSync(descriptor);
      }
      return { ...current, member: undefined };
    }),
  );
}

export function readBlock(tensor: DenseTensor, read: ByteReader, start: number, count: number): Block {
  const bytes = new Uint8Array(count * BYTES_PER_ELEMENT[storageType(tensor)]);
  read(bytes, start);
  return decodeAs(bytes, storageType(tensor), tensor.dtype);
}

/** The tensor of `shape` that begins at element `start`. Nothing is read or copied. */
export function subTensor(tensor: DenseTensor, start: number, shape: Shape): DenseTensor {
  const width = BYTES_PER_ELEMENT[storageType(tensor)];
  if (tensor.kind === 'stored') {
    const { kind, dtype, file, offset, storedAs, tiling, member } = tensor;
    const layout = { ...(storedAs && { storedAs }), ...(tiling && { tiling }), ...(member && { member }) };
    return { kind, dtype, shape, file, offset: offset + start * width, ...layout };
  }
  const length = elementCount(shape) * width;
  return { ...tensor, shape, bytes: tensor.bytes.subarray(start * width, start * width + length) };
}
