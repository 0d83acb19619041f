/** The origin trace: from a NaN or Inf back to the operator that turned good inputs into a bad result. */
import { memoised } from '../../common/collections';
import type { Program } from '../../source/program';
import { Tracer } from './tracer';

export { mention } from './explanation/links';
export { traceLines, traceText, whenText } from './explanation/text';
export type { Tracer } from './tracer';
export type * from './types';

/** The program's tracer, which remembers what it has found out about the steps that are still in use. */
export const tracerOf = memoised((program: Program): Tracer => new Tracer(program));
