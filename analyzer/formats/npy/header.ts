/** The header of a NumPy `.npy` file, versions 1 to 3. */
import { withFile, type ArrayHeader } from '../../run/array-file';
import type { DType } from '../../tensor/types';

const MAGIC = '\x93NUMPY';
const FIRST_READ_BYTES = 256;
const MAX_HEADER_BYTES = 65_535;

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

function parseDictionary(text: string): Pick<ArrayHeader, 'dtype' | 'shape'> {
  const descr = /'descr':\s*'([^']{1,16})'/.exec(text)?.[1];
  const sizes = /'shape':\s*\(([\d\s,]*)\)/.exec(text)?.[1];
  if (descr === undefined || sizes === undefined) throw new Error('its header gives no element type or no shape');
  const dtype = /^[<|]/.test(descr) ? DTYPES.get(descr.slice(1)) : undefined;
  if (!dtype) throw new Error(`its element type ${descr} is not supported`);
  if (/'fortran_order':\s*True/.test(text)) throw new Error('its elements are in Fortran order');
  return { dtype, shape: (sizes.match(/\d+/g) ?? []).map(Number) };
}

/** Reads the header alone. The payload's size is reported, not checked against the shape. */
export function readNpyHeader(file: string): ArrayHeader {
  return withFile(file, (read, size) => {
    if (size === 0) throw new Error('it is empty');
    const start = read(0, FIRST_READ_BYTES);
    if (!MAGIC.startsWith(start.toString('latin1', 0, MAGIC.length))) throw new Error('it is not a .npy file');
    const lengthBytes = start[6] === 1 ? 2 : 4;
    const textStart = 8 + lengthBytes;
    const offset = start.length < textStart ? Infinity : textStart + start.readUIntLE(8, lengthBytes);
    if (offset > size) throw new Error('it is cut off inside its header');
    if (offset > MAX_HEADER_BYTES) throw new Error(`its header is longer than ${MAX_HEADER_BYTES} bytes`);
    const header = offset <= start.length ? start : read(0, offset);
    return { ...parseDictionary(header.toString('latin1', textStart, offset)), offset, payloadBytes: size - offset };
  });
}
