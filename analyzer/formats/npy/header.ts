/** The header of a NumPy `.npy` file, versions 1 to 3. */
import { withFile } from '../../common/read-file';
import { BYTES_PER_ELEMENT, type DType } from '../../tensor/types';
import type { ArrayHeader } from '../common/array-header';

const MAGIC = '\x93NUMPY';
const FIRST_READ_BYTES = 256;
const MAX_HEADER_BYTES = 65_535;

/** A header with the two ways in which NumPy may lay elements out otherwise than a framework does. */
export interface NpyLayout extends ArrayHeader {
  readonly bigEndian: boolean;
  readonly fortranOrder: boolean;
}

/** `E2` is no NumPy type: it is what MindSpore writes for bfloat16. */
const DTYPES = new Map<string, DType>([
  ['b1', 'bool'],
  ['i1', 'int8'],
  ['i2', 'int16'],
  ['i4', 'int32'],
  ['i8', 'int64'],
  ['u1', 'uint8'],
  ['u2', 'uint16'],
  ['u4', 'uint32'],
  ['u8', 'uint64'],
  ['f2', 'float16'],
  ['E2', 'bfloat16'],
  ['f4', 'float32'],
  ['f8', 'float64'],
  ['c8', 'complex64'],
  ['c16', 'complex128'],
]);

/** What the other element types hold. */
const OTHER_TYPES: readonly (readonly [RegExp, string])[] = [
  [/^O/, 'pickled Python objects'],
  [/^[US]/, 'text'],
  [/^[Mm]8/, 'dates or durations'],
  [/^(f1[26]|c24|c32)$/, 'long doubles, whose format depends on the machine'],
  [/^V/, 'raw bytes, which is how NumPy saves types that it lacks, such as bfloat16'],
];

/** Files that end up under a `.npy` name, by how they begin. */
const OTHER_FORMATS: readonly (readonly [string, string])[] = [
  ['PK\x03\x04', 'a zip archive, as np.savez and torch.save write'],
  ['\x1f\x8b', 'a gzip archive'],
  ['\x80', 'a Python pickle'],
  ['version https://git-lfs', 'a Git LFS pointer, whose content has not been fetched'],
];

function dtypeOf(descr: string): DType {
  const code = descr.slice(1);
  const dtype = /^[<>|=]/.test(descr) ? DTYPES.get(code) : undefined;
  if (dtype) return dtype;
  const content = OTHER_TYPES.find(([pattern]) => pattern.test(code))?.[1];
  throw new Error(`its element type ${descr} is not supported${content ? `: it holds ${content}` : ''}`);
}

/** MindSpore 2.7 writes -1 for a size that varies between calls. The payload settles one such size. */
function withKnownSizes(sizes: readonly number[], elements: number): number[] {
  const known = sizes.filter((size) => size >= 0);
  if (known.length === sizes.length) return known;
  const rest = elements / known.reduce((product, size) => product * size, 1);
  if (sizes.includes(-2) || known.length < sizes.length - 1 || !Number.isInteger(rest))
    throw new Error(`its header leaves the shape (${sizes.join(', ')}) open, as MindSpore 2.7 does when shapes vary`);
  return sizes.map((size) => (size < 0 ? rest : size));
}

function parseDictionary(text: string, payloadBytes: number): Omit<NpyLayout, 'offset' | 'payloadBytes'> {
  if (/['"]descr['"]:\s*\[/.test(text)) throw new Error('it holds records with named fields, not plain numbers');
  const descr = /['"]descr['"]:\s*['"]([^'"]{1,16})['"]/.exec(text)?.[1];
  // Python 2 wrote an L after each size.
  const sizes = /['"]shape['"]:\s*\(([-\d\s,L]*)\)/.exec(text)?.[1];
  if (descr === undefined || sizes === undefined) throw new Error('its header gives no element type or no shape');
  const dtype = dtypeOf(descr);
  return {
    dtype,
    shape: withKnownSizes((sizes.match(/-?\d+/g) ?? []).map(Number), payloadBytes / BYTES_PER_ELEMENT[dtype]),
    bigEndian: descr.startsWith('>') && BYTES_PER_ELEMENT[dtype] > 1,
    fortranOrder: /['"]fortran_order['"]:\s*True/.test(text),
  };
}

function checkMagic(start: string): void {
  if (MAGIC.startsWith(start.slice(0, MAGIC.length))) return;
  const format = OTHER_FORMATS.find(([magic]) => start.startsWith(magic))?.[1];
  throw new Error(`it is not a .npy file${format ? ` but ${format}` : ''}`);
}

/** Reads the header alone. The payload's size is reported, not checked against the shape. */
export function readNpyLayout(file: string): NpyLayout {
  return withFile(file, (read, size) => {
    if (size === 0) throw new Error('it is empty');
    const start = read(0, FIRST_READ_BYTES);
    checkMagic(start.toString('latin1', 0, 32));
    const [major, minor] = [start[6] ?? 1, start[7] ?? 0];
    if (major < 1 || major > 3 || minor !== 0) throw new Error(`its format version, ${major}.${minor}, is unknown`);
    const lengthBytes = major === 1 ? 2 : 4;
    const textStart = 8 + lengthBytes;
    const offset = start.length < textStart ? Infinity : textStart + start.readUIntLE(8, lengthBytes);
    if (offset > size) throw new Error('it is cut off inside its header');
    if (offset > MAX_HEADER_BYTES) throw new Error(`its header is longer than ${MAX_HEADER_BYTES} bytes`);
    const header = offset <= start.length ? start : read(0, offset);
    const payloadBytes = size - offset;
    return { ...parseDictionary(header.toString('latin1', textStart, offset), payloadBytes), offset, payloadBytes };
  });
}

/** The header of a file that a framework wrote, whose elements are little-endian and in C order. */
export function readNpyHeader(file: string): ArrayHeader {
  const { bigEndian, fortranOrder, ...header } = readNpyLayout(file);
  if (bigEndian) throw new Error('its elements are big-endian');
  if (fortranOrder) throw new Error('its elements are in Fortran order');
  return header;
}
