/** What the recorder says from inside a process of the job. `recorder/graphstep_recorder/channel.py` sends it. */
import type { Batch, News } from '../open';

interface Process {
  readonly process: number;
  readonly group: number;
  readonly python: string;
}

export type Report =
  | News
  | ({ event: 'started'; role: 'rank' | 'scheduler' | null } & Process)
  | { event: 'imported'; module: string }
  | ({ event: 'joined'; program: string; links: Record<string, string> } & Process)
  | { event: 'contesting'; ancestors: number[] }
  | { event: 'broken' }
  | { event: 'source'; file: string; text: string; isUtf8: boolean }
  | { event: 'step'; step: number; kept: number[] }
  | { event: 'asking'; step: number }
  | ({ event: 'batch' } & Batch)
  | { event: 'finished'; steps: number }
  | { event: 'warning'; kind: string; subject?: string }
  | { event: 'obstacle'; reason: string }
  | { event: 'failed'; text: string }
  | { event: 'ended' };

/** Undefined for half a report, which a process that is killed can leave. */
export function reportIn(line: string): Report | undefined {
  try {
    return JSON.parse(line) as Report;
  } catch {
    return undefined;
  }
}
