/** What the sources and the origin trace have to say about a hit. */
import type { Program } from '../source/program';
import type { Hit } from './check';
import { isOverflow } from './conditions';
import { type WatchedTensor, watchedTensorOf } from './watched-tensor';
import { firstCauses } from './consequences';
import { tracerOf, type Verdict } from './trace';
import { linkOf } from './trace/explanation/links';
import { spotAt } from './trace/values/spots';
import type { Comparison } from './verdict';
import type { Watchpoint } from './watchpoint';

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

/**
 * Sets apart the NaNs and infinities of one step that do no harm. Of the hits of the `merged` watchpoints, it keeps the
 * first of each fault.
 */
export async function sortHits(
  program: Program,
  hits: readonly Hit[],
  merged: ReadonlySet<Watchpoint> = new Set(),
  signal?: AbortSignal,
): Promise<{ harmful: Hit[]; harmless: Hit[]; consequences: number }> {
  const verdicts = new Map<Hit, Verdict>();
  for (const hit of hits.filter(({ watchpoint }) => isOverflow(watchpoint.condition))) {
    const { run, port } = hit.subject;
    verdicts.set(hit, await tracerOf(program).verdict({ run, node: port.node }, { signal }));
  }
  const harmless = hits.filter((hit) => verdicts.get(hit) === 'harmless');
  const all = hits.filter((hit) => verdicts.get(hit) !== 'harmless');
  const isMerged = ({ watchpoint }: Hit): boolean => merged.has(watchpoint);
  const first = firstCauses(all.filter(isMerged), (hit) => verdicts.get(hit) === 'origin');
  const harmful = all.filter((hit) => !isMerged(hit) || first.has(hit));
  return { harmful, harmless, consequences: all.length - harmful.length };
}
