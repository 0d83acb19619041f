/** Reads the file of one tensor: an event that holds a summary, whose one value is the tensor. */
import protobuf from 'protobufjs';
import { causeOf } from '../../../common/errors';
import { withFile } from '../../../common/read-file';
import type { ProblemLog } from '../../common/problem-log';
import { missing, type Reading, type Shape } from '../../../tensor/types';
import { decodeShape } from '../messages';
import { dtypeOf, shapeOf, storedTensor } from '../tensors';
import { BYTES, CONTENT, DTYPE, encodingOf, fieldOf, SHAPE, tagOf } from '../wire-tags';
import type { TensorFile } from './layout';

const HEAD = 4096;
/** The tags of `Event.summary`, `Summary.value` and `Value.tensor`. */
const NESTING = [tagOf(5, BYTES), tagOf(1, BYTES), tagOf(8, BYTES)];
const REMEDY = 'watch with the DebugIdentity op to get values';

/** A file can be gigabytes, so it is walked by hand, and only as far as the content. */
function locate(head: Buffer, size: number): { code: number; shape: Shape; offset: number; length: number } {
  const reader = protobuf.Reader.create(head);
  const found = { code: 0, shape: [] as Shape, offset: 0, length: 0 };
  for (let depth = 0, end = size; reader.pos < end || depth < NESTING.length;) {
    const tag = reader.uint32();
    if (tag === NESTING[depth]) {
      end = reader.uint32() + reader.pos;
      if (end > size) throw new Error('it is cut off');
      depth++;
    } else if (depth < NESTING.length) reader.skipType(encodingOf(tag));
    else if (tag === DTYPE) found.code = reader.int32();
    else if (tag === SHAPE) found.shape = shapeOf(decodeShape(reader.bytes() as Buffer));
    else if (tag === CONTENT) return { ...found, length: reader.uint32(), offset: reader.pos };
    else if (fieldOf(tag) > fieldOf(CONTENT)) break;
    else reader.skipType(encodingOf(tag));
  }
  return found;
}

function numericSummary(content: Buffer): Reading {
  const vector = Array.from({ length: content.length >> 3 }, (_, i) => content.readDoubleLE(8 * i));
  const [isSet, , nanCount, negativeInfCount, , zeroCount, , positiveInfCount, min = NaN, max, mean, , code = 0] =
    vector;
  const dtype = dtypeOf(code);
  if (!isSet || !dtype) return missing('it had not been initialised');
  const bounds = Number.isFinite(min) ? { min, max, mean } : {};
  const statistics = { nanCount, negativeInfCount, positiveInfCount, zeroCount, ...bounds };
  return { kind: 'summary', dtype, shape: vector.slice(14), statistics, remedy: REMEDY };
}

function read({ file, debugOp }: TensorFile): Reading {
  return withFile(file, (readRange, size) => {
    if (size === 0) throw new Error('it is empty');
    const { code, shape, offset, length } = locate(readRange(0, HEAD), size);
    if (offset + length > size) throw new Error('it is cut off');
    const content = (): Buffer => readRange(offset, Math.min(length, HEAD));
    if (debugOp === 'DebugNumericSummary') return numericSummary(content());
    if (debugOp === 'DebugNanCount') {
      const statistics = { nanCount: Number(content().readBigInt64LE()) };
      return {
        kind: 'summary',
        dtype: 'float32',
        shape: [2],
        lacks: ['dtype', 'shape', 'size'],
        statistics,
        remedy: REMEDY,
      };
    }
    if (debugOp !== 'DebugIdentity') return missing(`Graphstep does not read what ${debugOp} writes`);
    const isUnset = length === 0 && dtypeOf(code) && !shape.includes(0);
    return isUnset ? missing('it had not been initialised') : storedTensor(code, shape, file, offset, length);
  });
}

export function readTensorFile(entry: TensorFile, log: ProblemLog): Reading {
  try {
    return read(entry);
  } catch (error) {
    return log.report(entry.file, error instanceof RangeError ? 'it is cut off' : causeOf(error));
  }
}
