/** Turns entries into tensors, correcting what headers get wrong and declining what is not the tensor. */
import { createHash } from 'node:crypto';
import { causeOf } from '../../../errors';
import { withFile, type ArrayHeader, type ArrayHeaderReader } from '../../../run/array-file';
import type { TensorType } from '../../../run/graph';
import type { ProblemLog } from '../../../run/problems';
import { BYTES_PER_ELEMENT, elementCount, missing } from '../../../tensor/types';
import type { DType, Reading, Shape, StoredTensor } from '../../../tensor/types';
import { fileOf, PACKED_FORMAT, type Entry } from './entry';

const HOST_FORMAT = /^(DefaultFormat|NCHW|NCDHW|ND|\d+(x\d+)*)$/;
const SAMPLE_BYTES = 1024;
const CHUNK_BYTES = 2 ** 20;
const UNKNOWN_RANK = -2;

const describeShape = (shape: Shape) => `(${shape.join(', ')})`;
const family = (dtype: DType) => /float|int|bool|complex/.exec(dtype)?.[0];

/**
 * The shape of a tensor that the graph declares as `declared` and a file as `stored`, or undefined if they cannot be
 * the same tensor. The graph wins, because a view's file has the shape of its source.
 */
export function reconcileShape(declared: Shape | undefined, stored: Shape): Shape | undefined {
  if (!declared || declared.includes(UNKNOWN_RANK)) return stored;
  const count = elementCount(stored);
  const fixed = declared.filter((size) => size >= 0);
  if (fixed.length === declared.length) return elementCount(declared) === count ? declared : undefined;
  if (declared.length === stored.length && declared.every((size, i) => size < 0 || size === stored[i])) return stored;
  const free = count / elementCount(fixed);
  if (fixed.length < declared.length - 1 || !Number.isInteger(free)) return undefined;
  return declared.map((size) => (size < 0 ? free : size));
}

/** The type of the elements that the payload really holds. Throws the cause if its size fits none. */
function payloadType({ dtype, shape, payloadBytes }: ArrayHeader): DType {
  const expected = elementCount(shape) * BYTES_PER_ELEMENT[dtype];
  if (payloadBytes === expected) return dtype;
  if (payloadBytes < expected) throw new Error(`it is cut off after ${payloadBytes} of ${expected} bytes of data`);
  // Inside an expanded operator the header can name the half type while the kernel worked in float32.
  if (payloadBytes === 2 * expected && (dtype === 'float16' || dtype === 'bfloat16')) return 'float32';
  throw new Error(`it has ${payloadBytes} bytes of data where its header promises ${expected}`);
}

export const fingerprintOf = (size: number, samples: Uint8Array): string =>
  `${size} ${createHash('sha1').update(samples).digest('base64')}`;

export class TensorFiles {
  private readonly readings = new WeakMap<Entry, Reading>();
  private readonly fingerprints = new WeakMap<Entry, string | undefined>();

  constructor(
    private readonly readHeader: ArrayHeaderReader,
    private readonly log: ProblemLog,
    private readonly sampled: boolean,
  ) {}

  /** The entry's tensor with the type that the graph declares for it. */
  read(entry: Entry, declared: TensorType = {}): Reading {
    const tensor = this.asRecorded(entry);
    if (tensor.kind === 'missing') return tensor;
    const shape = reconcileShape(declared.shape, tensor.shape);
    const sizeKnown = declared.shape?.every((size) => size >= 0);
    if (this.sampled && tensor.kind === 'stored' && (!shape || (!sizeKnown && elementCount(shape) > 1))) {
      return missing(`the dump was made with sample_mode, so ${fileOf(entry)} holds only a sample of the elements`);
    }
    if (!shape) {
      const shapes = `${describeShape(tensor.shape)} where the graph has ${describeShape(declared.shape ?? [])}`;
      return this.log.report(fileOf(entry), `it has the shape ${shapes}`);
    }
    if (tensor.kind !== 'stored') return { ...tensor, shape };
    const stored = tensor.storedAs ?? tensor.dtype;
    const wanted = declared.dtype ?? entry.dtype ?? tensor.dtype;
    const dtype = family(wanted) === family(stored) ? wanted : stored;
    const { file, offset } = tensor;
    return { kind: 'stored', dtype, shape, file, offset, ...(dtype !== stored && { storedAs: stored }) };
  }

  /** Equal for equal values. It is taken from a few samples, so it can be equal for others too. */
  fingerprint(entry: Entry): string | undefined {
    if (!this.fingerprints.has(entry)) {
      const sample = (size: number) =>
        size <= 3 * SAMPLE_BYTES ? [0] : [0, Math.floor(size / 2), size - SAMPLE_BYTES];
      const fingerprint = this.withPayload(entry, (read, size) => {
        const starts = sample(size);
        const length = starts.length === 1 ? size : SAMPLE_BYTES;
        return fingerprintOf(size, Buffer.concat(starts.map((start) => read(start, length))));
      });
      this.fingerprints.set(entry, fingerprint);
    }
    return this.fingerprints.get(entry);
  }

  /** Equal only for equal values. It reads the whole file. */
  digest(entry: Entry): string | undefined {
    return this.withPayload(entry, (read, size) => {
      const hash = createHash('sha1');
      for (let start = 0; start < size; start += CHUNK_BYTES) hash.update(read(start, CHUNK_BYTES));
      return hash.digest('base64');
    });
  }

  private withPayload(
    entry: Entry,
    use: (read: (start: number, length: number) => Buffer, size: number) => string,
  ): string | undefined {
    const tensor = this.asRecorded(entry);
    if (tensor.kind === 'summary') return Object.entries(tensor.statistics).join();
    if (tensor.kind !== 'stored') return undefined;
    const { file, offset } = tensor;
    return this.log.attempt(file, () =>
      withFile(file, (read, size) => use((start, length) => read(offset + start, length), size - offset)),
    );
  }

  /** The entry's tensor with the shape that its own header or row gives. */
  asRecorded(entry: Entry): Reading {
    const reading = this.readings.get(entry) ?? entry.summary ?? this.open(entry);
    this.readings.set(entry, reading);
    return reading;
  }

  private open(entry: Entry): Reading {
    const file = fileOf(entry);
    if (entry.format === PACKED_FORMAT) {
      return this.log.report(entry.folder, 'it holds Ascend\'s packed "bin" files; record with "file_format": "npy"');
    }
    if (!HOST_FORMAT.test(entry.format)) {
      return this.log.report(file, `it is in the device layout ${entry.format}; record with "trans_flag": true`);
    }
    if (!entry.fileName.endsWith('.npy')) return missing(`${file} gives an element type that is not supported`);
    try {
      const header = this.readHeader(file);
      const { dtype, shape, offset } = header;
      if (elementCount(shape) === 1 && header.payloadBytes > BYTES_PER_ELEMENT.complex128) {
        return missing(`${file} holds a kernel's working memory, not a tensor`);
      }
      return { kind: 'stored', dtype, shape, file, offset, storedAs: payloadType(header) } satisfies StoredTensor;
    } catch (error) {
      return this.log.report(file, causeOf(error));
    }
  }
}
