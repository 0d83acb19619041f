/** Ascend's "bin" file: the length of a header, the header, and then the bytes of all of one operator's tensors. */
import protobuf from 'protobufjs';
import { withFile } from '../../../common/read-file';
import { once } from '../../../common/collections';
import { BYTES_PER_ELEMENT, type DType, elementCount, type Shape } from '../../../tensor/types';

const SCHEMA = `syntax = "proto3";
message Header { repeated Output outputs = 3; repeated Input inputs = 4; }
message Shape { repeated uint64 sizes = 1; }
message Output { int32 type = 1; int32 format = 2; Shape shape = 3; uint64 bytes = 6; Shape original = 7; int32 groups = 8; }
message Input { int32 type = 1; int32 format = 2; Shape shape = 3; uint64 bytes = 5; Shape original = 6; int32 groups = 7; }`;

interface Described {
  type?: number;
  format?: number;
  shape?: { sizes?: number[] };
  bytes?: number;
  original?: { sizes?: number[] };
  groups?: number;
}

const headerType = once(() => protobuf.parse(SCHEMA).root.lookupType('Header'));
const LENGTH_BYTES = 8;
const MAX_HEADER_MIB = 16;

const DTYPES: Readonly<Record<number, DType>> = {
  1: 'float32',
  2: 'float16',
  3: 'int8',
  4: 'uint8',
  5: 'int16',
  6: 'uint16',
  7: 'int32',
  8: 'int64',
  9: 'uint32',
  10: 'uint64',
  11: 'bool',
  12: 'float64',
  16: 'complex64',
  17: 'complex128',
  27: 'bfloat16',
};

const FORMATS: Readonly<Record<number, string>> = {
  0: 'NCHW',
  1: 'NHWC',
  2: 'ND',
  3: 'NC1HWC0',
  4: 'FRACTAL_Z',
  16: 'HWCN',
  27: 'NDHWC',
  29: 'FRACTAL_NZ',
  30: 'NCDHW',
  32: 'NDC1HWC0',
  33: 'FRACTAL_Z_3D',
};

export interface PackedTensor {
  readonly side: 'input' | 'output';
  readonly slot: number;
  readonly format: string;
  /** Absent for strings, and for types of less than a byte. */
  readonly dtype?: DType;
  /** As it lies on the device. */
  readonly shape: Shape;
  readonly originalShape?: Shape;
  readonly offset: number;
  /** Why its bytes cannot be read. */
  readonly damage?: string;
}

function describe(record: Described, offset: number, fileSize: number): Omit<PackedTensor, 'side' | 'slot'> {
  const { type = 0, format = 0, bytes = 0, groups = 0 } = record;
  const [dtype, shape] = [DTYPES[type], record.shape?.sizes ?? []];
  // The device rounds a buffer's size up, so there may be more bytes than the shape needs.
  const needed = dtype ? elementCount(shape) * BYTES_PER_ELEMENT[dtype] : 0;
  const damage = !(needed <= bytes)
    ? `it has ${bytes} bytes for a tensor that needs ${needed}`
    : offset + needed > fileSize
      ? `it is cut off after ${fileSize} bytes`
      : undefined;
  const name = FORMATS[format] ?? `number ${format}`;
  const isGrouped = groups > 1 && name.startsWith('FRACTAL_Z');
  const originalShape = record.original?.sizes;
  return { format: isGrouped ? `${name} with groups` : name, dtype, shape, originalShape, offset, damage };
}

/** Reads the header alone. Throws the cause if there is none. */
export function readPackedHeader(file: string): PackedTensor[] {
  return withFile(file, (read, size) => {
    const length = size < LENGTH_BYTES ? Infinity : Number(read(0, LENGTH_BYTES).readBigUInt64LE());
    if (length > size - LENGTH_BYTES) throw new Error(size ? 'it is cut off inside its header' : 'it is empty');
    if (length > MAX_HEADER_MIB * 2 ** 20) throw new Error(`its header is longer than ${MAX_HEADER_MIB} MiB`);
    const { inputs = [], outputs = [] } = decode(read(LENGTH_BYTES, length));
    if (inputs.length + outputs.length === 0) throw new Error('its header lists no tensor');
    let offset = LENGTH_BYTES + length;
    const take = (side: PackedTensor['side']) => (record: Described, slot: number) => {
      const tensor = { side, slot, ...describe(record, offset, size) };
      offset += record.bytes ?? 0;
      return tensor;
    };
    return [...inputs.map(take('input')), ...outputs.map(take('output'))];
  });
}

function decode(bytes: Buffer): { inputs?: Described[]; outputs?: Described[] } {
  try {
    return headerType().toObject(headerType().decode(bytes), { longs: Number });
  } catch {
    throw new Error('its header is not that of an Ascend dump file');
  }
}
