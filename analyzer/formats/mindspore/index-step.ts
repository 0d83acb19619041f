/** Writes a step into an index: the statistics of its tensors, beside a copy of its rank's graphs. */
import { createHash, randomUUID } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { namesIn, readWhole } from '../../run/array-file';
import type { Measure } from '../../run/run';
import { writeWhole } from '../../run/write-whole';
import { markerNames } from './files/overflow';
import { writeSummary } from './files/summary';
import type { DumpRank } from './rank';
import { rowsOf } from './summarise';

const COPIED = { graphs: /\.(pb|ir)$/, '.dump_metadata': /\.json$/ };

const copied = new WeakSet<DumpRank>();

/** Several tasks may copy the same file at once, so each goes through a name of its own. */
function copyGraphs(rank: DumpRank, to: string): void {
  for (const [folder, wanted] of Object.entries(COPIED)) {
    for (const name of namesIn(path.join(rank.folder, folder)).filter((candidate) => wanted.test(candidate))) {
      const [source, target] = [path.join(rank.folder, folder, name), path.join(to, folder, name)];
      const content = rank.log.attempt(source, () => readWhole(source));
      if (!content) continue;
      fs.mkdirSync(path.dirname(target), { recursive: true });
      writeWhole(target, content, randomUUID());
    }
  }
}

/** Changes whenever a file of the folder does. */
function stampOf(folder: string): string {
  const hash = createHash('sha1');
  for (const name of namesIn(folder).sort()) {
    const { size, mtimeMs, ctimeMs } = fs.lstatSync(path.join(folder, name), { throwIfNoEntry: false }) ?? {};
    hash.update([name, size, mtimeMs, ctimeMs].join());
  }
  return hash.digest('hex');
}

/** False if the index already had the step as it is now. A step with damage is read each time, so that it is reported. */
export async function indexStep(rank: DumpRank, step: number, out: string, measure: Measure): Promise<boolean> {
  const to = path.join(out, `rank_${rank.id}`);
  const inIndex = (file: string): string => path.join(to, path.relative(rank.folder, file));
  if (!copied.has(rank)) copyGraphs(rank, to);
  copied.add(rank);
  let isNew = false;
  for (const folder of rank.foldersOf(step)) {
    const [tensors, summary] = [rank.index().stepFolder(folder, step), inIndex(rank.index().summaryFile(folder, step))];
    const [stamp, stampFile] = [stampOf(tensors), `${summary}.stamp`];
    if (fs.existsSync(summary) && fs.existsSync(stampFile) && fs.readFileSync(stampFile, 'utf8') === stamp) continue;
    isNew = true;
    const known = rank.log.problems.length;
    fs.rmSync(stampFile, { force: true });
    fs.mkdirSync(path.dirname(inIndex(tensors)), { recursive: true });
    for (const name of markerNames([tensors, rank.markerFolder(step)])) {
      fs.mkdirSync(inIndex(rank.markerFolder(step)), { recursive: true });
      fs.writeFileSync(path.join(inIndex(rank.markerFolder(step)), name), '');
    }
    writeSummary(summary, await rowsOf(rank, folder, step, measure));
    if (rank.log.problems.length === known) fs.writeFileSync(stampFile, stamp);
  }
  return isNew;
}
