/** The single numbers that each step returned, which a job that may train without a dump writes down as it goes. */
import fs from 'node:fs';
import path from 'node:path';
import { ensure } from '../../common/collections';
import { withFile } from '../../common/read-file';
import type { CallResults, Rank } from '../../run/run';
import type { ProblemLog } from '../common/problem-log';

interface Line {
  readonly step: number;
  /** NaN and the infinities are texts. */
  readonly calls: readonly { graph: number; trains: boolean; values: readonly (number | string)[] }[];
}

function parse(text: string): [number, CallResults[]] {
  const { step, calls } = JSON.parse(text) as Line;
  if (!Number.isInteger(step)) throw new Error('a line names no step');
  return [
    step,
    calls.map(({ graph, trains, values }) => ({ graph: Number(graph), trains, values: values.map(Number) })),
  ];
}

/** Each call reads what a running job has added. One that was killed may have left half a line. */
export function resultsFinder(folder: string, log: ProblemLog): (rank: Rank) => Map<number, CallResults[]> {
  const ranks = new Map<number, { read: number; steps: Map<number, CallResults[]> }>();
  return ({ id }) => {
    const file = path.join(folder, 'results', `rank_${id}.jsonl`);
    const known = ensure(ranks, id, () => ({ read: 0, steps: new Map<number, CallResults[]>() }));
    log.optional(file, () => {
      const { size } = fs.statSync(file);
      if (size <= known.read) return;
      const bytes = Buffer.from(withFile(file, (read) => read(known.read, size - known.read)));
      known.read += bytes.lastIndexOf('\n') + 1;
      for (const line of bytes.toString().split('\n').slice(0, -1)) known.steps.set(...parse(line));
    });
    return known.steps;
  };
}
