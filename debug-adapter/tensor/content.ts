/** Tells the viewer where a tensor's elements lie. */
import { createHash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { UserError } from '../../analyzer/common/errors';
import { rankOf, stepAt } from '../../analyzer/replay/lookup';
import type { Program } from '../../analyzer/source';
import { describe, type InlineTensor, type Reading, type StoredTensor, tensorValue } from '../../analyzer/tensor';
import { sourceOf } from '../../analyzer/viewer/source';
import type { ArgumentsOf } from '../../protocol/adapter';
import type { Content, Found, Subject } from '../../protocol/adapter/tensor';
import { DID_NOT_RUN, follow, followInBaseline } from './routes';

/** How far back the previous value is looked for. */
const MOST_EARLIER_STEPS = 8;

/** The file is named by its content, so that asking again at each stop adds nothing. */
function spill({ dtype, shape, bytes }: InlineTensor, scratch: string): StoredTensor {
  const file = path.join(scratch, createHash('sha256').update(bytes).digest('hex'));
  fs.mkdirSync(scratch, { recursive: true, mode: 0o700 });
  if (!fs.existsSync(file)) fs.writeFileSync(file, bytes);
  return { kind: 'stored', dtype, shape, file, offset: 0 };
}

export async function contentOf(reading: Reading, scratch: string): Promise<Content> {
  if (reading.kind === 'missing') return { kind: 'missing', reason: reading.reason };
  if (reading.kind === 'summary') return { kind: 'statistics', text: await describe(tensorValue(reading)) };
  if (reading.kind === 'inline') return { kind: 'elements', source: sourceOf(spill(reading, scratch)) };
  const note = reading.recorded && 'These are what-if values, not the recorded ones.';
  return { kind: 'elements', source: sourceOf(reading), note };
}

export function requireDump({ run }: Program, { dump }: Subject): void {
  if (dump !== run.root) throw new UserError(`This tensor is from ${dump}, and another dump is being replayed.`);
}

export async function locate(
  program: Program,
  { subject, rank, step, earlier, baseline, scratch }: ArgumentsOf<'graphstep/tensorContent'>,
): Promise<Found> {
  requireDump(program, subject);
  const before = rankOf(program.run, rank)
    .stepNumbers()
    .filter((number) => number < step);
  for (const number of earlier ? before.slice(-MOST_EARLIER_STEPS).reverse() : [step]) {
    const reading = await (baseline ? followInBaseline : follow)(
      program,
      stepAt(program.run, { rank, step: number }),
      subject.route,
    );
    if (reading) return { rank, step: number, content: await contentOf(reading, scratch) };
  }
  if (earlier) throw new UserError(`No dumped step before step ${step} has this tensor.`);
  return { rank, step, content: { kind: 'missing', reason: DID_NOT_RUN } };
}
