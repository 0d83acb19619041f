/** What the sources and the origin trace have to say about a hit. */
import type { Program } from '../source/program';
import type { Hit } from './check';
import { isOverflow } from './conditions';
import { type WatchedTensor, watchedTensorOf } from './watched-tensor';
import { tracerOf } from './trace';
import { linkOf } from './trace/explanation/links';
import { spotAt } from './trace/values/spots';
import type { Comparison } from './verdict';

export interface Finding extends WatchedTensor {
  readonly file?: string;
  readonly line?: number;
  readonly instance?: string;
  /** False when only a recorded stack supports the line. */
  readonly certain: boolean;
  readonly detail: string;
  readonly comparisons: readonly Comparison[];
}

export function findingOf(program: Program, { watchpoint, subject, detail, comparisons }: Hit): Finding {
  const { file, line, instance, certain } = linkOf(program, spotAt(subject.run, { node: subject.operator, slot: 0 }));
  return {
    ...watchedTensorOf(watchpoint, subject),
    file,
    line,
    ...(instance && { instance }),
    certain,
    detail,
    comparisons,
  };
}

/** Whether the hit is a NaN or Inf that reaches no output and no weight. */
export async function isHarmless(
  program: Program,
  { watchpoint, subject }: Hit,
  signal?: AbortSignal,
): Promise<boolean> {
  if (!isOverflow(watchpoint.condition)) return false;
  return (await tracerOf(program).verdict({ run: subject.run, node: subject.port.node }, { signal })) === 'harmless';
}
