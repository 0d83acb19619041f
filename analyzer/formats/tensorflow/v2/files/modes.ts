/** What each tensor debug mode records in place of a tensor: a short vector of float64. */
import { missing, type Reading, type RecordedStatistics, type SummaryTensor } from '../../../../tensor/types';
import { dtypeOf } from '../../tensors';

/** `statistics` is Graphstep's own, for the tensors that a recording gives up. It keeps the tensor's type and shape. */
export const Mode = { none: 1, curt: 2, concise: 3, health: 4, shape: 5, tensor: 7, statistics: 1000 } as const;

const STATISTICS = [
  'nanCount',
  'positiveInfCount',
  'negativeInfCount',
  'zeroCount',
  'min',
  'max',
  'mean',
  'l2Norm',
] as const;

/** A statistic that is not known is NaN. */
export const statisticsVector = (statistics: RecordedStatistics): Uint8Array =>
  new Uint8Array(Float64Array.from(STATISTICS, (name) => statistics[name] ?? NaN).buffer);

export function statisticsIn(bytes: Buffer): RecordedStatistics {
  const entries = STATISTICS.slice(0, bytes.length >> 3).map((name, i) => [name, bytes.readDoubleLE(8 * i)] as const);
  return Object.fromEntries(entries.filter(([, value]) => !Number.isNaN(value)));
}

const REMEDY = 'record with tensor_debug_mode="FULL_TENSOR" to get values';
const MOST_DIMENSIONS = 6;

/** For the modes that count bad values: the length of the vector, and the places of those counts. */
const BAD_COUNTS = new Map<number, { length: number; first: number; count: number }>([
  [Mode.curt, { length: 2, first: 1, count: 1 }],
  [Mode.concise, { length: 5, first: 2, count: 3 }],
  [Mode.health, { length: 11, first: 5, count: 3 }],
  [Mode.statistics, { length: STATISTICS.length, first: 0, count: 3 }],
]);

/** The others trace only floats. */
export const tracesEveryType = (mode: number | undefined): boolean =>
  mode === Mode.health || (mode !== undefined && mode >= Mode.tensor);

export const notTraced = (mode: number | undefined): Reading =>
  missing(
    mode === undefined || mode >= Mode.tensor
      ? 'TensorFlow wrote no value for it'
      : `this tensor debug mode leaves it out: ${REMEDY}`,
  );

/** Whether the vector at `start` says that its tensor has no NaN or Inf. */
export function showsFinite(mode: number, view: DataView, start: number, length: number): boolean {
  const counts = BAD_COUNTS.get(mode);
  if (!counts || length !== 8 * counts.length) return false;
  for (let i = 0; i < counts.count; i++) if (view.getFloat64(start + 8 * (counts.first + i), true) !== 0) return false;
  return true;
}

const badCounts = ([negativeInfCount, positiveInfCount, nanCount]: readonly number[]): RecordedStatistics => ({
  nanCount,
  positiveInfCount,
  negativeInfCount,
});

export function summaryOf(mode: number, bytes: Buffer): Reading {
  const vector = Array.from({ length: bytes.length >> 3 }, (_, i) => bytes.readDoubleLE(8 * i));
  const summary = (fields: Partial<SummaryTensor>): Reading => ({
    kind: 'summary',
    dtype: 'float32',
    shape: [],
    statistics: {},
    remedy: REMEDY,
    ...fields,
  });
  const [, second = 0, third = 0, fourth = 0, fifth = 0] = vector;
  if (vector.length !== (mode === Mode.shape ? 4 + MOST_DIMENSIONS : BAD_COUNTS.get(mode)?.length))
    return notTraced(mode);
  if (mode === Mode.curt) {
    const known = second ? { hasNonFinite: true } : { statistics: badCounts([0, 0, 0]) };
    return summary({ shape: [2], lacks: ['dtype', 'shape', 'size'], ...known });
  }
  if (mode === Mode.concise) {
    return summary({ shape: [second], lacks: ['dtype', 'shape'], statistics: badCounts(vector.slice(2)) });
  }
  const dtype = dtypeOf(mode === Mode.shape ? second : third);
  if (!dtype) return notTraced(mode);
  if (mode === Mode.shape) {
    const isWhole = third <= MOST_DIMENSIONS;
    return summary(
      isWhole ? { dtype, shape: vector.slice(4, 4 + third) } : { dtype, shape: [fourth], lacks: ['shape'] },
    );
  }
  const statistics = { ...badCounts(vector.slice(5)), zeroCount: vector[9] };
  return summary({ dtype, statistics, shape: fourth ? [fifth] : [], lacks: fourth > 1 ? ['shape'] : undefined });
}
