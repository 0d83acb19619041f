/** Reads the file that `ops.Print` writes. It has no framing: it is one long message of values. */
import protobuf from 'protobufjs';
import { causeOf } from '../../common/errors';
import { withFile } from '../../common/read-file';
import { BYTES_PER_ELEMENT, type DType, elementCount, type StoredTensor } from '../../tensor/types';
import { LONGEST_RECORD_MIB } from './log-file';
import { decoder, given, type Int64, toNumber } from './messages';

const MOST_PRINTED = 1_000_000;
/** The tag of field 1, and the most bytes that it takes with its length. */
const VALUE_TAG = 0x0a;
const LONGEST_PREFIX = 11;
const CHUNK = 1 << 20;

const decodeValue = decoder<{ text: string; tensor: { sizes: Int64[]; type: string; content: Uint8Array } | null }>(
  `message Value { optional string text = 1; optional Tensor tensor = 2; }
  message Tensor { repeated int64 sizes = 1; optional string type = 2; optional bytes content = 3; }`,
  'Value',
);

export type Printed =
  | { readonly kind: 'text'; readonly text: string }
  | { readonly kind: 'unreadable'; readonly cause: string }
  | StoredTensor;

export interface Prints {
  readonly values: Printed[];
  /** Why the values stop before the end of the file. */
  readonly stop?: string;
}

/** `offset` is that of `bytes` in the file. */
function valueOf(bytes: Buffer, file: string, offset: number): Printed {
  const value = decodeValue(bytes);
  if (!value.tensor) {
    if (given(value, 'text') === undefined) throw new Error('it is neither a text nor a tensor');
    return { kind: 'text', text: value.text };
  }
  const { sizes, type, content } = value.tensor;
  const dtype = type.toLowerCase() as DType;
  if (!Object.hasOwn(BYTES_PER_ELEMENT, dtype)) throw new Error(`its type, ${type}, is unknown`);
  const declared = sizes.map(toNumber);
  // A scalar may have the one size 0, and only its content tells it from an empty vector.
  const shape = declared.length === 1 && declared[0] === 0 && content.length > 0 ? [] : declared;
  if (shape.some((size) => size < 0) || content.length !== elementCount(shape) * BYTES_PER_ELEMENT[dtype]) {
    throw new Error('its elements do not fill its shape');
  }
  const within = content.length > 0 ? content.byteOffset - bytes.byteOffset : 0;
  return { kind: 'stored', dtype, shape, file, offset: offset + within };
}

/** The sizes of a value's prefix and of the value. Undefined if the bytes end within the prefix. */
function measure(head: Buffer): [prefix: number, length: number] | undefined {
  try {
    const reader = protobuf.Reader.create(head).skip(1);
    const length = reader.uint32();
    return [reader.pos, length];
  } catch {
    return undefined;
  }
}

/** Throws the cause if the file cannot be read, or does not begin as a Print file. */
export function readPrints(file: string): Prints {
  return withFile(file, (read, size) => {
    const values: Printed[] = [];
    let [start, chunk] = [0, read(0, CHUNK)];
    const bytesAt = (at: number, length: number): Buffer => {
      if (Math.min(at + length, size) > start + chunk.length) [start, chunk] = [at, read(at, Math.max(length, CHUNK))];
      return chunk.subarray(at - start, at - start + length);
    };
    for (let at = 0; at < size;) {
      if (values.length === MOST_PRINTED) return { values, stop: `Only the first ${MOST_PRINTED} values are read.` };
      const head = bytesAt(at, LONGEST_PREFIX);
      if (head[0] !== VALUE_TAG) {
        if (at === 0) throw new Error('ops.Print did not write it');
        return { values, stop: `The file is damaged at offset ${at}, and what follows cannot be read.` };
      }
      const [prefix, length] = measure(head) ?? [size, size];
      if (at + prefix + length > size) {
        return { values, stop: `The value at offset ${at} is still being written, or was cut off.` };
      }
      try {
        if (length > LONGEST_RECORD_MIB * 2 ** 20) throw new Error(`it is longer than ${LONGEST_RECORD_MIB} MiB`);
        values.push(valueOf(bytesAt(at + prefix, length), file, at + prefix));
      } catch (error) {
        values.push({ kind: 'unreadable', cause: `The value at offset ${at} is left out: ${causeOf(error)}.` });
      }
      at += prefix + length;
    }
    return { values };
  });
}
