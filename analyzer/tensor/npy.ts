import path from 'node:path';
import { UserError } from '../common/errors';
import { chunks, fromTensor, type LazyArray } from './arrays/array';
import { encode } from './blocks';
import { isComplex, isFloat, isUnsigned } from './dtype';
import { formatShape } from './format';
import { requireElements } from './storage';
import { BYTES_PER_ELEMENT, type DType, type Shape, type Tensor } from './types';
import { writeStreamed } from './write-streamed';

function header(dtype: DType, shape: Shape): Buffer {
  const width = BYTES_PER_ELEMENT[dtype];
  const letter = dtype === 'bool' ? 'b' : isComplex(dtype) ? 'c' : isFloat(dtype) ? 'f' : isUnsigned(dtype) ? 'u' : 'i';
  const descr = `${width === 1 ? '|' : '<'}${letter}${width}`;
  const text = `\x93NUMPY\x01\x00\0\0{'descr': '${descr}', 'fortran_order': False, 'shape': ${formatShape(shape)}, }`;
  const bytes = Buffer.from(`${text.padEnd(Math.ceil((text.length + 1) / 64) * 64 - 1)}\n`, 'latin1');
  bytes.writeUInt16LE(bytes.length - 10, 8);
  return bytes;
}

/** Streams the tensor to a .npy file, which appears only when complete. NumPy lacks bfloat16, so that becomes float32. */
export async function writeNpy(tensor: Tensor | LazyArray, file: string, signal?: AbortSignal): Promise<void> {
  const source = tensor.kind === 'array' ? tensor : fromTensor(requireElements(tensor));
  const origin = source.origin?.tensor;
  if (origin?.kind === 'stored' && path.resolve(origin.file) === path.resolve(file)) {
    throw new UserError(`Cannot write ${file}: it is the dump's own file.`);
  }
  const dtype = source.dtype === 'bfloat16' ? 'float32' : source.dtype;
  async function* content(): AsyncGenerator<Uint8Array> {
    yield header(dtype, source.shape);
    for await (const { block } of chunks(source, signal)) yield encode(block, dtype);
  }
  await writeStreamed(file, content(), signal);
}
