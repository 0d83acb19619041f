/** Which batch of which epoch each compiled call of a recording worked on, where a training loop said so. */
import fs from 'node:fs';
import path from 'node:path';
import { groupBy, once } from '../../common/collections';
import { readWhole } from '../../common/read-file';
import type { CompiledCall } from '../../run/run';
import type { ProblemLog } from '../common/problem-log';

const BATCHES_FILE = 'batches.jsonl';
const PHASES = ['training', 'validation', 'evaluation', 'prediction'];

/** One compiled call. Epochs and batches count from 1, as the frameworks print them. A call outside a loop has a step alone. */
export interface Batch {
  readonly step: number;
  readonly phase?: string;
  readonly epoch?: number;
  readonly batch?: number;
}

export function noteBatch(folder: string, { step, phase, epoch, batch }: Batch): void {
  fs.appendFileSync(path.join(folder, BATCHES_FILE), `${JSON.stringify({ step, phase, epoch, batch })}\n`);
}

function textOf({ phase = '', epoch, batch }: Batch): string | undefined {
  if (!PHASES.includes(phase) || !Number.isInteger(batch)) return undefined;
  return `${Number.isInteger(epoch) ? `epoch ${epoch}, ` : ''}${phase} batch ${batch}`;
}

function readBatches(file: string): Batch[] {
  // A recording that was killed may end in half a line.
  const lines = new TextDecoder().decode(readWhole(file)).split('\n').slice(0, -1);
  return lines.map((line) => ({ ...(JSON.parse(line) as Batch) }));
}

/** It answers only where the step holds as many compiled calls as were noted, so that they pair in order. */
export function batchFinder(folder: string, log: ProblemLog): (call: CompiledCall) => string | undefined {
  const file = path.join(folder, BATCHES_FILE);
  const read = () => groupBy(log.optional(file, () => readBatches(file)) ?? [], ({ step }) => step);
  let noted = once(read);
  return (call) => {
    // A running job adds to the file.
    if (noted().size > 0 && !noted().has(call.step.number)) noted = once(read);
    const batches = noted().get(call.step.number) ?? [];
    const calls = call.step.calls.filter(({ runs }) => !runs[0]?.graph.isEager);
    const batch = batches.length === calls.length ? batches[calls.indexOf(call)] : undefined;
    return batch && textOf(batch);
  };
}
