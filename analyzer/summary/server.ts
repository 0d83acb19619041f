/** Answers the editor's requests about training runs and Print files, and keeps what it has read. */
import fs from 'node:fs';
import path from 'node:path';
import { LRUCache } from 'lru-cache';
import type { Extract, Listing, PrintEntry, RunContents, WorkerRequest } from '../../protocol/pages/runs';
import { causeOf, UserError } from '../common/errors';
import { graphIn } from '../formats/summary/events';
import { readRecord } from '../formats/summary/log-file';
import { type Prints, readPrints } from '../formats/summary/prints';
import { readTensor } from '../formats/summary/values';
import { isRecording } from '../open';
import { ensure } from '../common/collections';
import { problemText } from '../run/run';
import { writeNpy } from '../tensor/npy';
import { curvesOf } from './curves';
import { dumpsWith } from './dumps';
import { findTraining } from './find';
import { findItem, readItem, sampleHistograms, tensorData } from './items';
import { lineageTable } from './lineage-table';
import { comparePipelines } from './pipeline';
import { scratchFile } from './scratch';
import { runName, TrainingRun } from './training-run';

/** A search is not repeated until this many times its own duration has passed. */
const SEARCH_REST = 50;
/** A run that no page has asked about for this long gives up its memory. */
const IDLE_MILLISECONDS = 30 * 60_000;
const LONGEST_TEXT = 10_000;

function listingOf(roots: readonly string[]): Listing {
  const { summaries, dumps, problems } = findTraining(roots);
  const entry = (folder: string) => ({ folder, name: runName(folder, roots) });
  return {
    summaries: summaries.map(entry),
    dumps: dumps.map((folder) => ({ ...entry(folder), isRecording: isRecording(folder) })),
    problems: problems.map(problemText),
  };
}

function including(listing: Listing, folders: readonly string[], roots: readonly string[]): Listing {
  const unlisted = folders.filter((folder) => !listing.summaries.some((run) => run.folder === folder));
  const added = unlisted.map((folder) => ({ folder, name: runName(folder, roots) }));
  return { ...listing, summaries: [...listing.summaries, ...added] };
}

const contentsOf = (run: TrainingRun): RunContents => ({
  folder: run.folder,
  version: run.version,
  tags: {
    scalar: run.tags('scalar'),
    histogram: run.tags('histogram'),
    image: run.tags('image'),
    tensor: run.tags('tensor'),
    landscape: run.tags('landscape'),
  },
  graphs: run.graphs.length,
  hasPipeline: run.lineage.datasetGraph !== undefined,
  problems: run.problems.map(problemText),
});

function entryOf({ values }: Prints, index: number): PrintEntry {
  const value = values[index]!;
  if (value.kind === 'unreadable') return { index, problem: value.cause };
  if (value.kind === 'stored') return { index, tensor: tensorData(value) };
  return { index, text: value.text.length > LONGEST_TEXT ? `${value.text.slice(0, LONGEST_TEXT)}…` : value.text };
}

export class SummaryServer {
  private readonly runs = new Map<string, { run: TrainingRun; usedAt: number }>();
  private readonly listings = new Map<string, { listing: Listing; until: number }>();
  private readonly printFiles = new LRUCache<string, Prints>({ max: 2 });

  answer({ kind, arguments: args }: WorkerRequest): unknown {
    switch (kind) {
      case 'list':
        return including(this.list(args.roots, args.afresh), args.also ?? [], args.roots);
      case 'update':
        return args.folders.map((folder) => contentsOf(this.run(folder).update('summary', 'lineage')));
      case 'table': {
        const runs = args.runs.map(({ folder }) => this.run(folder).update('lineage'));
        const table = lineageTable(runs.map((run, i) => ({ ...args.runs[i]!, ...run.lineage })));
        return { table, problems: runs.flatMap((run) => run.problems).map(problemText) };
      }
      case 'curves':
        return curvesOf(
          args.folders.map((folder) => this.run(folder)),
          args,
        );
      case 'histograms':
        return sampleHistograms(this.run(args.folder), args.tag, args.most);
      case 'item':
        return readItem(this.run(args.folder), args);
      case 'pipeline': {
        const [first, second] = [args.first, args.second ?? args.first].map((at) => this.run(at).lineage.datasetGraph);
        if (!first || !second) throw new UserError('The run has no dataset pipeline.');
        return comparePipelines(first, second);
      }
      case 'prints': {
        const prints = this.prints(args.file);
        const total = prints.values.length;
        const length = Math.max(0, Math.min(args.count, total - args.from));
        return { total, stop: prints.stop, entries: Array.from({ length }, (_, i) => entryOf(prints, args.from + i)) };
      }
      case 'extract':
        return this.extract(args.what, args.scratch);
      case 'dumpsWith':
        return dumpsWith(args.point, args.roots);
    }
  }

  private run(folder: string): TrainingRun {
    const kept = ensure(this.runs, folder, () => ({ run: new TrainingRun(folder), usedAt: 0 }));
    kept.usedAt = performance.now();
    return kept.run;
  }

  private list(roots: readonly string[], afresh = false): Listing {
    const [key, start] = [JSON.stringify(roots), performance.now()];
    for (const [folder, { usedAt }] of this.runs) if (start - usedAt > IDLE_MILLISECONDS) this.runs.delete(folder);
    const known = this.listings.get(key);
    if (known && !afresh && start < known.until) return known.listing;
    const listing = listingOf(roots);
    this.listings.set(key, { listing, until: start + SEARCH_REST * (performance.now() - start) });
    return listing;
  }

  private prints(file: string): Prints {
    try {
      const { size, mtimeMs } = fs.statSync(file);
      return ensure(this.printFiles, `${size} ${mtimeMs} ${file}`, () => readPrints(file));
    } catch (error) {
      throw new UserError(`${file} cannot be read: ${causeOf(error)}.`);
    }
  }

  private async extract(what: Extract, scratch: string): Promise<string> {
    if (what.kind === 'graph') {
      const record = this.run(what.folder).update('summary').graphs[what.index];
      if (!record) throw new UserError(`The summary in ${what.folder} holds no graph.`);
      const file = scratchFile(scratch, record, `${path.basename(what.folder)} graph`, '.pb');
      fs.writeFileSync(file, graphIn(readRecord(record)));
      return file;
    }
    if (what.kind === 'printed') {
      const value = this.prints(what.file).values[what.index];
      if (value?.kind !== 'stored') throw new UserError(`${what.file} has changed, and no longer has that tensor.`);
      const file = scratchFile(scratch, what, `${path.parse(what.file).name} ${what.index + 1}`, '.npy');
      await writeNpy(value, file);
      return file;
    }
    const { item } = findItem(this.run(what.folder), what);
    const file = scratchFile(scratch, item, `${what.tag} step ${item.step}`, '.npy');
    await writeNpy(readTensor(item), file);
    return file;
  }
}
