/** Everything that the other layers do with tensors: expressions, text, elements and statistics. */
export { describe, describeResult } from './describe';
export { formatElements, readElements, sliceFirstAxis } from './elements';
export { complete, type Completion } from './expression/complete';
export { evaluate, isTrue } from './expression/evaluate';
export { NotInDump, tensorValue } from './expression/operands';
export { parseExpression } from './expression/parser';
export { describeSubjects } from './expression/subjects';
export type { Expression } from './expression/syntax';
export { formatNumber, formatShape } from './format';
export type { SweepOptions } from './kernels/sweep';
export { writeNpy } from './npy';
export { preview } from './preview';
export {
  type Change,
  countInRange,
  countNonFiniteSync,
  type FullStatistics,
  measureChange,
  type NonFiniteCounts,
  type Statistics,
  statistics,
  statisticsSync,
  sweepNonFinite,
  sweepStatistics,
} from './statistics';
export type { DenseTensor } from './storage';
export { headingOf, knownFacts } from './summary';
export * from './types';
export type * from './value';
