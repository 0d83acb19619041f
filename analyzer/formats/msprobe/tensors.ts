/** A tensor as msprobe describes it: its type, four statistics, and perhaps the name of a file. */
import { createHash } from 'node:crypto';
import path from 'node:path';
import { causeOf } from '../../common/errors';
import { withFile } from '../../common/read-file';
import { once } from '../../common/collections';
import type { TensorType } from '../../run/graph';
import type { ArrayHeaderReader } from '../common/array-header';
import type { ProblemLog } from '../common/problem-log';
import { BYTES_PER_ELEMENT, type DType, elementCount, missing, type Reading } from '../../tensor/types';
import type { Fields } from './json';
import { RECORDS_FILE, TENSOR_FOLDER } from './layout';

const SAMPLE_BYTES = 4096;
const REMEDY = 'record with "task": "tensor" to get values';

const numberIn = (value: unknown): number | undefined =>
  typeof value === 'number' || /^(NaN|-?Infinity)$/.test(String(value)) ? Number(value) : undefined;

function typeOf({ dtype, shape }: Fields): TensorType {
  const name = String(dtype)
    .toLowerCase()
    .replace(/^\w+\.|_$/, '');
  const isShape = Array.isArray(shape) && shape.every((size) => Number.isSafeInteger(size) && size >= 0);
  return {
    dtype: Object.hasOwn(BYTES_PER_ELEMENT, name) ? (name as DType) : undefined,
    shape: isShape ? (shape as number[]) : undefined,
  };
}

export class ProbedTensor {
  readonly type: TensorType;
  readonly file: string;
  readonly hasFile: boolean;
  /** Equal for equal values. Absent for a file that no record describes. */
  readonly statisticsKey?: string;
  /** msprobe does not name the device, which may be one that clamps an overflow. */
  readonly read = once((): Reading => {
    const reading = this.hasFile ? this.fromFile() : this.fromStatistics();
    return reading.kind === 'stored' || reading.kind === 'summary' ? { ...reading, saturates: 'perhaps' } : reading;
  });

  /** Equal for equal values. It tells a rearranged tensor from its source, which the statistics cannot. */
  readonly sample = once(() => {
    const tensor = this.read();
    if (tensor.kind !== 'stored') return undefined;
    return this.log.attempt(tensor.file, () =>
      withFile(tensor.file, (read, size) => {
        const starts = [tensor.offset, Math.floor((tensor.offset + size) / 2), size - SAMPLE_BYTES];
        const hash = createHash('sha1');
        for (const start of starts) hash.update(read(Math.max(start, tensor.offset), SAMPLE_BYTES));
        return hash.digest('base64');
      }),
    );
  });

  /** `series` names it within its step. Fields without a shape are those of a file that no record describes. */
  constructor(
    readonly series: string,
    private readonly fields: Fields,
    folder: string,
    private readonly readHeader: ArrayHeaderReader,
    private readonly log: ProblemLog,
  ) {
    const { data_name: name, Max, Min, Mean, Norm, md5 } = fields;
    // Only the last part of a name is used, so that no record leads outside the dump.
    const fileName = typeof name === 'string' && /\.(npy|pt)$/.test(name) ? path.win32.basename(name) : undefined;
    this.hasFile = fileName !== undefined;
    this.file = fileName ? path.join(folder, TENSOR_FOLDER, fileName) : path.join(folder, RECORDS_FILE);
    this.type = typeOf(fields);
    if ('shape' in fields) this.statisticsKey = JSON.stringify([Max, Min, Mean, Norm, md5]);
    else {
      const tensor = this.read();
      if (tensor.kind !== 'missing') this.type = { dtype: tensor.dtype, shape: tensor.shape };
    }
  }

  private fromStatistics(remedy = REMEDY): Reading {
    const { dtype, shape } = this.type;
    if (!dtype || !shape) return missing(`${this.series} has an element type that is not supported`);
    const [max, min, mean, l2Norm] = ['Max', 'Min', 'Mean', 'Norm'].map((name) => numberIn(this.fields[name]));
    if (dtype === 'float64' && (max === Infinity || min === -Infinity) && ![max, min].some(Number.isNaN))
      return missing(`msprobe measures float64 in float32, so its infinity may be a finite value; ${remedy}`);
    // The extremes pass over NaN on some devices, and the mean never does.
    const hasNonFinite = Number.isNaN(mean) || [max, min].some((bound = 0) => !Number.isFinite(bound));
    const known = Object.entries({ max, min, mean, l2Norm }).filter(([, value]) => value !== undefined);
    const isFinite = !hasNonFinite && (Number.isFinite(mean) || elementCount(shape) === 0);
    const counts = isFinite && { nanCount: 0, positiveInfCount: 0, negativeInfCount: 0 };
    const statistics = { ...Object.fromEntries(known), ...counts };
    return { kind: 'summary', dtype, shape, statistics, remedy, ...(hasNonFinite && { hasNonFinite }) };
  }

  private fromFile(): Reading {
    const { file } = this;
    if (file.endsWith('.pt')) return this.fromStatistics("PyTorch's tensor files are not read");
    try {
      const { dtype: stored, shape, offset, payloadBytes } = this.readHeader(file);
      if (payloadBytes < elementCount(shape) * BYTES_PER_ELEMENT[stored]) throw new Error('it is cut off');
      if (String(this.type.shape ?? shape) !== String(shape))
        throw new Error(`its shape is not that in ${RECORDS_FILE}`);
      // NumPy has no bfloat16, so msprobe widens it.
      const isWidened = this.type.dtype === 'bfloat16' && stored === 'float32';
      return {
        kind: 'stored',
        shape,
        file,
        offset,
        ...(isWidened ? { dtype: 'bfloat16', storedAs: stored } : { dtype: stored }),
      };
    } catch (error) {
      return this.log.report(file, causeOf(error));
    }
  }
}
