/** Replaces a step's tensors by their statistics, and deletes the folder that held them. */
import fs from 'node:fs';
import type { Measure } from '../../run/run';
import { writeSummary, type SummaryRow } from './files/summary';
import type { DumpRank } from './rank';

/** A file that cannot be read gets no row, so that it still counts as lost. */
export async function rowsOf(rank: DumpRank, folder: number, step: number, measure: Measure): Promise<SummaryRow[]> {
  const entries = rank.catalogue().entries(folder, step);
  const readings = entries.map((entry) => ({ entry, reading: rank.files().read(entry) }));
  const stored = readings.flatMap(({ reading }) => (reading.kind === 'stored' ? [reading] : []));
  const results = (await measure(stored)).values();
  return readings.flatMap(({ entry, reading }): SummaryRow[] => {
    if (reading.kind === 'summary') return [{ entry, summary: reading }];
    if (reading.kind !== 'stored') return reading.kind === 'missing' && reading.damaged ? [] : [{ entry }];
    const statistics = results.next().value;
    if (statistics instanceof Error) rank.log.report(reading.file, 'it failed or changed while it was being read');
    if (!statistics || statistics instanceof Error) return [];
    return [{ entry, summary: { kind: 'summary', dtype: reading.dtype, shape: reading.shape, statistics } }];
  });
}

export async function summariseStep(rank: DumpRank, step: number, measure: Measure): Promise<void> {
  const index = rank.index();
  for (const folder of rank.foldersOf(step)) {
    writeSummary(index.summaryFile(folder, step), await rowsOf(rank, folder, step, measure));
    rank.forget(step);
    fs.rmSync(index.stepFolder(folder, step), { recursive: true });
  }
}
