/** What the recorder says from inside a process of the job. `recorder/graphstep_recorder/channel.py` sends it. */
import type { Batch } from '../open';
import type { Symptom } from '../run/run';

interface Process {
  readonly process: number;
  readonly group: number;
  readonly python: string;
}

export type Report =
  | ({ event: 'started'; role: 'rank' | 'scheduler' | null } & Process)
  | { event: 'imported'; module: string }
  | ({ event: 'joined'; program: string } & Process)
  | { event: 'unrecorded'; program: string }
  | { event: 'compiling'; name: string; version: string; device: string; mode: string }
  | { event: 'source'; file: string; text: string; isUtf8: boolean }
  | { event: 'step'; step: number }
  | ({ event: 'batch' } & Batch)
  | { event: 'eager'; place: string }
  | { event: 'weights'; broken: string[] }
  | { event: 'finished'; steps: number }
  | { event: 'warning'; kind: string; subject?: string }
  | { event: 'waiting' }
  | { event: 'rewound'; step: number; agrees: boolean }
  | { event: 'standstill'; step: number }
  | ({ event: 'unexplained' } & Symptom)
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
