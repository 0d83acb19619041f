/** Writes a rank's steps into an index: what was measured of their tensors, beside a copy of the graphs. */
import { createHash, randomUUID } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { LRUCache } from 'lru-cache';
import { ensure } from '../../common/collections';
import { namesIn, readWhole } from '../../common/read-file';
import { isWithin } from '../../common/paths';
import type { IndexPlan, Measure } from '../../run/run';
import { countWhile } from '../../common/search';
import { writeWhole } from '../../common/write-whole';
import { PACK_ENDING } from '../common/packs';
import { TRACE_FOLDER } from '../trace/records';
import { writeMeasurements } from './files/measurements';
import { writeSummary } from './files/summary';
import type { DumpRank } from './rank';
import { rowsOf } from './summarise';

const COPIED = { graphs: /\.(pb|ir)$/, '.dump_metadata': /\.json$/, [TRACE_FOLDER]: /\.(jsonl|npy)$/ };

/** Changes whenever the pack does, or a file of the folder. */
function stampOf(place: string): string {
  const hash = createHash('sha1');
  const [folder, names] = place.endsWith(PACK_ENDING)
    ? [path.dirname(place), [path.basename(place)]]
    : [place, namesIn(place)];
  for (const name of names.sort()) {
    const { size, mtimeMs, ctimeMs } = fs.lstatSync(path.join(folder, name), { throwIfNoEntry: false }) ?? {};
    hash.update([name, size, mtimeMs, ctimeMs].join());
  }
  return hash.digest('hex');
}

export class RankIndexer {
  private readonly stamps = new LRUCache<string, string>({ max: 64 });
  private readonly stepsByFolder: ReadonlyMap<number, readonly number[]>;

  constructor(
    private readonly rank: DumpRank,
    private readonly plan: IndexPlan,
    private readonly measure: Measure,
  ) {
    this.stepsByFolder = new Map([...rank.index().byFolder].map(([folder, steps]) => [folder, [...steps]]));
    this.copyGraphs();
  }

  /** False if the index already had the step as it is now. A step with damage is read each time, so that it is reported. */
  async add(step: number): Promise<boolean> {
    const { rank, plan } = this;
    const [index, folders, { problems }] = [rank.index(), rank.foldersOf(step), rank.log];
    const summaryOf = (folder: number): string => this.inIndex(index.summaryFile(folder, step));
    const measurements = this.inIndex(index.measurementsFile(step));
    const [stamp, stampFile] = [this.stampOf(step), `${measurements}.stamp`];
    const isThere = [...folders.map(summaryOf), measurements, stampFile].every((file) => fs.existsSync(file));
    if (isThere && fs.readFileSync(stampFile, 'utf8') === stamp) return false;

    const known = problems.length;
    fs.rmSync(stampFile, { force: true });
    for (const folder of folders) {
      fs.mkdirSync(path.dirname(this.inIndex(index.stepFolder(folder, step))), { recursive: true });
      writeSummary(summaryOf(folder), await rowsOf(rank, folder, step, this.measure));
    }
    writeMeasurements(measurements, await plan.measure(rank.step(step)));
    // A file may have been found damaged while an earlier step was read, and is not reported twice.
    const own = [...folders.map((folder) => index.stepFolder(folder, step)), index.markerFolder(step), index.packs];
    const isDamaged = problems.length > known || problems.some(({ file }) => own.some((one) => isWithin(one, file)));
    if (!isDamaged) fs.writeFileSync(stampFile, stamp);
    return true;
  }

  private inIndex(file: string): string {
    return path.join(this.plan.out, `rank_${this.rank.id}`, path.relative(this.rank.folder, file));
  }

  /** A change is measured from the step before, so that one counts too. */
  private stampOf(step: number): string {
    const index = this.rank.index();
    const folders = this.rank.foldersOf(step).flatMap((folder) => {
      const steps = this.stepsByFolder.get(folder) ?? [];
      const end = countWhile(steps, (other) => other <= step);
      return steps
        .slice(Math.max(0, end - 2), end)
        .flatMap((other) => [index.stepFolder(folder, other), index.packFile(folder, other) ?? []].flat());
    });
    const stamps = [...folders, index.markerFolder(step)].map((one) => ensure(this.stamps, one, () => stampOf(one)));
    return [...stamps, this.plan.key].join('\n');
  }

  /** Several tasks may copy the same file at once, so each goes through a name of its own. */
  private copyGraphs(): void {
    const { folder: root, log } = this.rank;
    for (const [folder, wanted] of Object.entries(COPIED)) {
      for (const name of log.namesIn(path.join(root, folder)).filter((candidate) => wanted.test(candidate))) {
        const source = path.join(root, folder, name);
        const content = log.attempt(source, () => readWhole(source));
        if (!content) continue;
        fs.mkdirSync(path.dirname(this.inIndex(source)), { recursive: true });
        writeWhole(this.inIndex(source), content, randomUUID());
      }
    }
  }
}
