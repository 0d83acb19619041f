/** Replaces a step's tensors by their statistics, and deletes the folder or the pack that held them. */
import fs from 'node:fs';
import path from 'node:path';
import { once } from '../../common/collections';
import type { Measure } from '../../run/run';
import type { Reading } from '../../tensor/types';
import type { PackWriters } from '../common/packs';
import { writeSummary, type SummaryRow } from './files/summary';
import type { DumpRank } from './rank';

/** The step's files with the shapes that the graphs give them, by the names of their files. */
function shapedByGraphs(rank: DumpRank, step: number): Map<string, Reading> {
  const runs = rank.step(step).calls.flatMap((call) => call.runs);
  const readings = runs.flatMap((run) =>
    run.graph.nodes.flatMap((node) => [
      ...node.outputs.map((_, slot) => run.output({ node, slot })),
      ...node.operands.map((_, position) => run.operand(node, position)),
      ...(node.kind === 'weight' ? [run.updated(node)] : []),
    ]),
  );
  const stored = readings.filter((reading) => reading.kind === 'stored');
  return new Map(stored.map((reading) => [reading.member?.key ?? path.basename(reading.file), reading]));
}

/** A file that cannot be read gets no row, so that it still counts as lost. */
export async function rowsOf(rank: DumpRank, folder: number, step: number, measure: Measure): Promise<SummaryRow[]> {
  const entries = rank.catalogue().entries(folder, step);
  const shaped = once(() => shapedByGraphs(rank, step));
  const readings = entries.map((entry) => {
    const reading = rank.files().read(entry);
    // Only the graph tells a device's padding from the elements, and a sample from a whole tensor.
    const needsShape = reading.kind === 'missing' && !entry.packed && rank.files().asRecorded(entry).kind === 'stored';
    return { entry, reading: (needsShape && shaped().get(entry.fileName)) || reading };
  });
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

export async function summariseStep(
  rank: DumpRank,
  step: number,
  measure: Measure,
  writers: PackWriters,
): Promise<void> {
  const index = rank.index();
  for (const folder of rank.foldersOf(step)) {
    writeSummary(index.summaryFile(folder, step), await rowsOf(rank, folder, step, measure));
    rank.forget(step);
    fs.rmSync(index.stepFolder(folder, step), { recursive: true, force: true });
    const pack = index.packFile(folder, step);
    if (pack) await writers.for(pack).remove(pack);
  }
}
