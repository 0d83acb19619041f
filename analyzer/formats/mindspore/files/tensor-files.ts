/** Turns entries into tensors, correcting what headers get wrong and declining what is not the tensor. */
import { createHash } from 'node:crypto';
import { causeOf } from '../../../common/errors';
import { withFile } from '../../../common/read-file';
import type { TensorType } from '../../../run/graph';
import type { ArrayHeader, ArrayHeaderReader } from '../../common/array-header';
import { following, Pack, type Place } from '../../common/packs';
import { ProblemLog } from '../../common/problem-log';
import { BYTES_PER_ELEMENT, elementCount, missing } from '../../../tensor/types';
import type { DType, Missing, Reading, Shape, StoredTensor } from '../../../tensor/types';
import { axesOf, isHostFormat } from '../ascend/device-formats';
import { readPackedHeader } from '../ascend/packed-file';
import type { Settings } from '../settings';
import { kindOf } from '../graph/operators';
import { fileOf, isParameterEntry, PACKED_FORMAT, type Entry } from './entry';
import { headerOf } from './pack';

const SAMPLE_BYTES = 1024;
const CHUNK_BYTES = 2 ** 20;
const UNKNOWN_RANK = -2;

const describeShape = (shape: Shape) => `(${shape.join(', ')})`;
const isHalf = (dtype: DType): boolean => dtype === 'float16' || dtype === 'bfloat16';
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
export function payloadType({ dtype, shape, payloadBytes }: ArrayHeader): DType {
  const expected = elementCount(shape) * BYTES_PER_ELEMENT[dtype];
  if (payloadBytes === expected) return dtype;
  if (payloadBytes < expected) throw new Error(`it is cut off after ${payloadBytes} of ${expected} bytes of data`);
  // Inside an expanded operator the header can name the half type while the kernel worked in float32.
  if (payloadBytes === 2 * expected && isHalf(dtype)) return 'float32';
  throw new Error(`it has ${payloadBytes} bytes of data where its header promises ${expected}`);
}

/** The file of an argument that eager code sliced has the slice's shape, and the whole memory of its source. */
export const SLICED = missing(
  'it is a slice of a larger tensor, and MindSpore dumped all of that without saying which part. ' +
    'Record with Graphstep, or pass a copy()',
);

function holdsSource(entry: Entry, { dtype, shape, payloadBytes }: ArrayHeader): boolean {
  const ratio = payloadBytes / (elementCount(shape) * BYTES_PER_ELEMENT[dtype]);
  if (!(ratio > 1) || payloadBytes % BYTES_PER_ELEMENT[dtype] !== 0) return false;
  const mayBeWidened = ratio === 2 && isHalf(dtype);
  return isParameterEntry(entry) || (!mayBeWidened && (entry.side === 'input' || kindOf(entry.type) === 'view'));
}

export const fingerprintOf = (size: number, samples: Uint8Array): string =>
  `${size} ${createHash('sha1').update(samples).digest('base64')}`;

export class TensorFiles {
  private readonly readings = new WeakMap<Entry, Reading>();
  private readonly fingerprints = new WeakMap<Entry, string | undefined>();
  /** It took the files of a step after they had been listed. */
  private lastPack?: Pack;

  constructor(
    private readonly readHeader: ArrayHeaderReader,
    private readonly log: ProblemLog,
    private readonly settings: Pick<Settings, 'sampled' | 'device'>,
  ) {}

  /** The entry's tensor with the type that the graph declares for it. */
  read(entry: Entry, declared: TensorType = {}): Reading {
    const tensor = this.withoutPadding(entry, declared.shape);
    if (tensor.kind === 'missing') return tensor;
    const device = {
      ...this.saturation(entry),
      ...(entry.overflowed && { overflowed: true }),
    };
    const shape = reconcileShape(declared.shape, tensor.shape);
    const sizeKnown = declared.shape?.every((size) => size >= 0);
    if (this.settings.sampled && tensor.kind === 'stored' && (!shape || (!sizeKnown && elementCount(shape) > 1))) {
      return missing(`the dump was made with sample_mode, so ${fileOf(entry)} holds only a sample of the elements`);
    }
    if (!shape) {
      const shapes = `${describeShape(tensor.shape)} where the graph has ${describeShape(declared.shape ?? [])}`;
      return this.log.report(fileOf(entry), `it has the shape ${shapes}`);
    }
    if (tensor.kind !== 'stored') return { ...tensor, shape, ...device };
    const stored = tensor.storedAs ?? tensor.dtype;
    const wanted = declared.dtype ?? entry.dtype ?? tensor.dtype;
    const dtype = family(wanted) === family(stored) ? wanted : stored;
    const { file, offset, tiling, member } = tensor;
    const layout = {
      ...(dtype !== stored && { storedAs: stored }),
      ...(tiling && { tiling }),
      ...(member && { member }),
    };
    return { kind: 'stored', dtype, shape, file, offset, ...layout, ...device };
  }

  /** False only if the entry is known to hold a tensor of another size. */
  mayHaveShape(entry: Entry, declared: Shape | undefined): boolean {
    const tensor = this.withoutPadding(entry, declared, new ProblemLog());
    if (tensor.kind !== 'missing') return reconcileShape(declared, tensor.shape) !== undefined;
    return !tensor.damaged || this.asRecorded(entry).kind === 'missing';
  }

  /** Some dumps do not name their device. Only Ascend numbers its tasks or has such formats, but it need do neither. */
  private saturation({ task = '0.0', format, packed }: Entry): { saturates?: true | 'perhaps' } {
    const { device } = this.settings;
    if (device) return device === 'Ascend' ? { saturates: true } : {};
    return { saturates: Boolean(packed) || task !== '0.0' || !/^(DefaultFormat|NCHW)$/.test(format) || 'perhaps' };
  }

  private withoutPadding(entry: Entry, declared: Shape | undefined, log = this.log): Reading {
    const tensor = this.asRecorded(entry);
    if (tensor.kind !== 'stored' || isHostFormat(entry.format)) return tensor;
    const shape = entry.packed?.originalShape ?? declared;
    if (!shape || shape.some((size) => size < 0)) {
      const remedy = 'record with "trans_flag": true';
      return missing(
        `${tensor.file} is in the device layout ${entry.format}, and nothing gives its shape without the padding: ${remedy}`,
      );
    }
    try {
      return { ...tensor, shape, tiling: { start: tensor.offset, axes: axesOf(entry.format, tensor.shape, shape) } };
    } catch (error) {
      return log.report(tensor.file, `${causeOf(error)}; record with "trans_flag": true`);
    }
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
    const { shape, dtype, storedAs = dtype } = tensor;
    const size = elementCount(shape) * BYTES_PER_ELEMENT[storedAs];
    const read = ({ file, offset }: StoredTensor): string =>
      withFile(file, (range) => use((start, length) => range(offset + start, Math.min(length, size - start)), size));
    return this.log.attempt(tensor.file, () => following(tensor, read));
  }

  /** The entry's tensor with the shape that its own header or row gives, padding included. */
  asRecorded(entry: Entry): Reading {
    const reading = this.readings.get(entry) ?? entry.summary ?? this.open(entry);
    this.readings.set(entry, reading);
    return reading;
  }

  private open(entry: Entry): Reading {
    const file = fileOf(entry);
    const unsupported = () => missing(`${file} gives an element type that is not supported`);
    if (entry.packed) {
      const { dtype, shape, offset, damage } = entry.packed;
      if (damage) return this.log.report(file, damage);
      return dtype ? { kind: 'stored', dtype, shape, file, offset } : unsupported();
    }
    try {
      // The listing could not unpack this file, and reading it again gives the cause.
      if (entry.format === PACKED_FORMAT) readPackedHeader(file);
      if (!entry.fileName.endsWith('.npy')) return unsupported();
      const found = this.locate(entry, entry.pack);
      if ('kind' in found) return found;
      const { header, place } = found;
      const { dtype, shape } = header;
      if (holdsSource(entry, header)) return SLICED;
      if (elementCount(shape) === 1 && header.payloadBytes > BYTES_PER_ELEMENT.complex128) {
        return missing(`${file} holds a kernel's working memory, not a tensor`);
      }
      return { kind: 'stored', dtype, shape, ...place, storedAs: payloadType(header) } satisfies StoredTensor;
    } catch (error) {
      return this.log.report(file, causeOf(error));
    }
  }

  /** Throws the cause if the entry has no readable header. */
  private locate(entry: Entry, pack: Entry['pack']): { header: ArrayHeader; place: Place } | Missing {
    const [file, key] = [fileOf(entry), entry.fileName];
    if (pack instanceof Pack) {
      const member = pack.members.get(key)!;
      const place = pack.placeOf(member);
      return 'kind' in place ? place : { header: headerOf(member), place };
    }
    try {
      const header = this.readHeader(file);
      const { offset } = header;
      return { header, place: { file, offset, ...(pack && { member: { pack, key, start: offset } }) } };
    } catch (error) {
      if (pack && this.lastPack?.file !== pack) this.lastPack = Pack.open(pack, this.log);
      if (!pack || !this.lastPack?.members.has(key)) throw error;
      return this.locate(entry, this.lastPack);
    }
  }
}
