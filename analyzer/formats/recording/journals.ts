/** Completes the manifest of a job that ran without Graphstep, from what each of its processes wrote down. */
import path from 'node:path';
import { namesIn, readWhole } from '../../common/read-file';
import type { Manifest } from './fields';
import { factsIn } from './news';

interface Entry {
  readonly event: string;
  readonly python?: string;
  readonly file?: string;
  readonly step?: number;
  readonly steps?: number;
  readonly exitCode?: number;
}

function entriesIn(file: string): Entry[] {
  // A process that was killed may have left half a line.
  const lines = new TextDecoder().decode(readWhole(file)).split('\n').slice(0, -1);
  return lines.map((line) => ({ ...(JSON.parse(line) as Entry) }));
}

/** Undefined for a process that still runs, or was killed. */
function exitCodeOf(entries: readonly Entry[]): number | undefined {
  const ending = entries.find(({ event }) => ['stopped', 'failed', 'ended'].includes(event));
  return ending && (ending.exitCode ?? Number(ending.event === 'failed'));
}

/** Throws the cause if a journal cannot be read. */
export function withJournals(folder: string, first: Manifest): Manifest {
  const journals = namesIn(path.join(folder, 'journals')).map((name) => entriesIn(path.join(folder, 'journals', name)));
  const sources: Record<string, string> = {};
  const manifest = { ...first, sources, steps: 0 };
  for (const entry of journals.flat()) {
    const { event, python, file = '', step = -1, steps = 0 } = entry;
    Object.assign(manifest, factsIn(entry, manifest));
    if (event === 'joined') manifest.python = python;
    if (event === 'source') sources[file] = path.join('sources', file);
    if (event === 'stopped') manifest.stoppedAfter = Math.max(manifest.stoppedAfter ?? -1, step);
    manifest.steps = Math.max(manifest.steps, step + 1, steps);
  }
  const codes = journals.filter((entries) => entries.some(({ event }) => event === 'joined')).map(exitCodeOf);
  // A launcher kills the other ranks once one has failed.
  const exitCode = codes.find(Boolean) ?? (codes.includes(undefined) ? undefined : codes[0]);
  return { ...manifest, exitCode };
}
