/**
 * Reads a MindSpore `.ckpt` file, a protobuf list of tags with tensors. The fields are walked in the file, since a
 * decoder would hold every tensor in memory, and could not say where it lies.
 */
import protobuf from 'protobufjs';
import { groupBy } from '../../common/collections';
import type { RangeReader } from '../../common/read-file';
import { type Weight, type Weights, wholeWeight } from '../../run/weights';
import { BYTES_PER_ELEMENT, type DType, elementCount, missing } from '../../tensor/types';

const [VARINT, LENGTH_DELIMITED] = [0, 2];
const LONGEST_TEXT = 4096;
const MOST_AXES = 64;
/** `crc_check=True` ends the file with this, and ten bytes of a checksum. */
const CHECKSUM = 'crc_num';
const CHECKSUM_BYTES = CHECKSUM.length + 10;
const FOREIGN = 'it is not a MindSpore checkpoint, or it is encrypted';

interface Range {
  readonly start: number;
  readonly end: number;
}

interface Field extends Range {
  readonly number: number;
  readonly value: number;
}

interface Slice extends Range {
  readonly name: string;
  readonly type: string;
  readonly dims: readonly number[];
}

function* fieldsIn(read: RangeReader, { start, end }: Range): Generator<Field> {
  for (let at = start; at < end;) {
    const head = protobuf.Reader.create(Buffer.concat([read(at, 20)], 20));
    const key = head.uint32();
    if (key >>> 3 === 0 || ((key & 7) !== VARINT && (key & 7) !== LENGTH_DELIMITED)) throw new Error(FOREIGN);
    const value = Number(head.uint64());
    const content = at + head.pos;
    at = content + ((key & 7) === VARINT ? 0 : value);
    if (at > end) throw new Error('it is cut off');
    yield { number: key >>> 3, value, start: content, end: at };
  }
}

function sliceOf(read: RangeReader, entry: Field): Slice {
  const text = (field?: Range): string => {
    if (!field || field.end - field.start > LONGEST_TEXT) throw new Error(FOREIGN);
    return read(field.start, field.end - field.start).toString();
  };
  const [tag, tensor] = fieldsIn(read, entry);
  if (entry.number !== 1 || tag?.number !== 1 || !tensor) throw new Error(FOREIGN);
  if (tensor.number !== 2) return { ...tensor, name: text(tag), type: 'MapParameter', dims: [] };
  const fields: Field[] = [];
  for (const field of fieldsIn(read, tensor)) if (fields.push(field) > MOST_AXES) throw new Error(FOREIGN);
  const numbered = (number: number): Field[] => fields.filter((field) => field.number === number);
  const [{ start, end } = { start: 0, end: 0 }] = numbered(3);
  return { name: text(tag), type: text(numbered(2)[0]), dims: numbered(1).map(({ value }) => value), start, end };
}

const isDType = (name: string): name is DType => Object.hasOwn(BYTES_PER_ELEMENT, name);

function weightOf(file: string, slices: readonly Slice[]): Weight {
  const [{ type, dims, name }] = slices as [Slice];
  const dtype = type.toLowerCase();
  if (!isDType(dtype)) return { pieces: [missing(`its type ${type} cannot be read`)] };
  const counts = slices.map(({ start, end }) => (end - start) / BYTES_PER_ELEMENT[dtype]);
  const count = counts.reduce((sum, one) => sum + one, 0);
  // A scalar is written with the size 0.
  const shape = String(dims) === '0' && count === 1 ? [] : dims;
  if (count !== elementCount(shape) || !counts.every(Number.isInteger))
    throw new Error(`the shape of ${name} does not fit its bytes`);
  const pieces = slices.map(
    ({ start }, i) => ({ kind: 'stored', dtype, shape: [counts[i]!], file, offset: start }) as const,
  );
  return pieces.length === 1 ? wholeWeight({ ...pieces[0]!, shape }) : { shape, pieces };
}

/** Texts that were saved beside the weights are left out. */
export function readCkpt(file: string, read: RangeReader, size: number): Weights {
  if (read(0, 2).toString() === 'PK') throw new Error("it is a zip file, as PyTorch's are. Save it as safetensors");
  const hasChecksum = size > CHECKSUM_BYTES && read(size - CHECKSUM_BYTES, CHECKSUM.length).toString() === CHECKSUM;
  if (size > 0 && read(0, 1)[0] !== ((1 << 3) | LENGTH_DELIMITED)) throw new Error(FOREIGN);
  const entries = fieldsIn(read, { start: 0, end: hasChecksum ? size - CHECKSUM_BYTES : size });
  const slices = Array.from(entries, (entry) => sliceOf(read, entry)).filter(({ type }) => type !== 'str');
  return new Map([...groupBy(slices, ({ name }) => name)].map(([name, own]) => [name, weightOf(file, own)]));
}
