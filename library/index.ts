/** The package's export: a dump as nodes, tensors and watchpoints, for scripts and test suites. */
export { UserError } from '../analyzer/common/errors';
export type { DType, Shape } from '../analyzer/tensor/types';
export * from './conditions';
export * from './dump-analyzer';
export { DebuggerTensor, Node } from './node';
export type { SelectNodesOptions, SelectTensorsOptions, Numbers, TensorsOptions } from './selection';
export { StackFrame } from './stack-frame';
export type { StatisticsRow, SummaryOptions, SummaryRow } from './statistics';
export type { TensorData, TensorStatistics } from './tensor-data';
export { ErrorCode, HitDetail, Watchpoint, WatchpointHit } from './watchpoint';
export * from './training-runs';
