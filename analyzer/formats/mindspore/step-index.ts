/** Which steps a rank has, and where each lies: as a folder of tensors, as a pack, or as statistics alone. */
import fs from 'node:fs';
import path from 'node:path';
import { ensure } from '../../common/collections';
import { PACK_ENDING } from '../common/packs';
import type { ProblemLog } from '../common/problem-log';
import { networkFolders, numberedFolders, type RankFolder, STATISTICS_FOLDER } from './layout';

const SUMMARY_ENDING = '.csv.gz';
const PACKS_FOLDER = 'packs';
const PACK_NAME = /^(\d+)-(\d+)\.pack$/;

export class StepIndex {
  private folders?: Map<number, Set<number>>;
  private merged?: readonly number[];
  private readonly network: string;
  readonly packs: string;
  private hasPacks?: boolean;

  /** Steps after `last` are still being written, and are left out. */
  constructor(
    private readonly rank: RankFolder,
    private readonly log: ProblemLog,
    private last: number,
  ) {
    const [newest, ...older] = rank.steps ? [] : networkFolders(rank.folder, log.namesIn);
    for (const folder of older) log.report(folder, 'a later run under another net_name has replaced its graphs');
    this.network = newest ?? rank.folder;
    this.packs = path.join(rank.folder, PACKS_FOLDER);
  }

  /** The steps in ascending order, by the number of the graph folder that holds them. */
  get byFolder(): Map<number, Set<number>> {
    return (this.folders ??= this.scan());
  }

  get numbers(): readonly number[] {
    return (this.merged ??= this.merge());
  }

  /** Lists no steps, and so misses those that are neither folders here nor packs. */
  surelyHas(step: number): boolean {
    if (this.folders || this.rank.steps) return [...this.byFolder.values()].some((steps) => steps.has(step));
    return step <= this.last && this.numbersIn(this.network).some((id) => this.hasTensors(id, step));
  }

  /** False for a layout in which no graph is ever written. */
  get expectsGraphs(): boolean {
    return !this.rank.steps;
  }

  get isGrowing(): boolean {
    return this.last < Infinity;
  }

  stepFolder(folder: number, step: number | 'constants'): string {
    const elsewhere = step !== 'constants' && this.rank.steps?.get(folder)?.get(step);
    return elsewhere || path.join(this.network, String(folder), String(step));
  }

  /** Undefined unless the rank is one of a recording. */
  packFile(folder: number, step: number): string | undefined {
    const isPackable = this.rank.isRecorded || (this.hasPacks ??= fs.existsSync(this.packs));
    return isPackable ? path.join(this.packs, `${folder}-${step}${PACK_ENDING}`) : undefined;
  }

  isPacked(folder: number, step: number): boolean {
    const file = this.packFile(folder, step);
    return file !== undefined && fs.existsSync(file);
  }

  summaryFile(folder: number, step: number): string {
    return path.join(this.rank.folder, STATISTICS_FOLDER, String(folder), `${step}${SUMMARY_ENDING}`);
  }

  measurementsFile(step: number): string {
    return path.join(this.rank.folder, STATISTICS_FOLDER, `${step}.json.gz`);
  }

  /** Ascend may write its overflow markers here, and not beside the tensors. */
  markerFolder(step: number): string {
    return path.join(this.rank.folder, 'debug_files', `${step}`);
  }

  /** The first few steps of a graph folder. Those that are down to statistics serve only if there are no others. */
  fullestSteps(folder: number, count: number): number[] {
    const steps = [...(this.byFolder.get(folder) ?? [])];
    const whole = [];
    for (const step of steps) {
      if (!fs.existsSync(this.summaryFile(folder, step)) && whole.push(step) === count) break;
    }
    return whole.length > 0 ? whole : steps.slice(0, count);
  }

  /** Takes in the steps up to `last`. False if a graph has run for the first time, so that the rank must be reopened. */
  reveal(last: number): boolean {
    const [known, numbers] = [this.byFolder.size, this.numbers];
    const isNext = last === this.last + 1;
    this.last = last;
    if (isNext) {
      // Listing every step after each new one would slow a long run down more and more.
      const folders = this.numbersIn(this.network).filter((id) => this.hasTensors(id, last));
      for (const id of folders) this.byFolder.set(id, (this.byFolder.get(id) ?? new Set<number>()).add(last));
      if (folders.length > 0) this.merged = [...numbers, last];
    } else {
      this.folders = this.scan();
      this.merged = this.merge();
    }
    return this.byFolder.size === known;
  }

  private hasTensors(folder: number, step: number): boolean {
    return fs.existsSync(this.stepFolder(folder, step)) || this.isPacked(folder, step);
  }

  /** Looks in the order in which a step goes from one form to the next, so as to miss none that does so meanwhile. */
  private scan(): Map<number, Set<number>> {
    const { log, rank } = this;
    const found = new Map<number, number[]>();
    const stepsOf = (id: number) => ensure(found, id, (): number[] => []);
    for (const id of rank.steps?.keys() ?? this.numbersIn(this.network)) {
      found.set(id, [...(rank.steps?.get(id)?.keys() ?? this.numbersIn(path.join(this.network, String(id))))]);
    }
    for (const match of log.namesIn(this.packs).map((name) => PACK_NAME.exec(name))) {
      if (match) stepsOf(Number(match[1])).push(Number(match[2]));
    }
    for (const [id, steps] of found) {
      const names = log.namesIn(path.dirname(this.summaryFile(id, 0)));
      found.set(id, steps.concat(numberedFolders(names.map((name) => path.basename(name, SUMMARY_ENDING)))));
    }
    const folders = [...found].map(
      ([id, steps]) => [id, new Set(steps.filter((step) => step <= this.last).sort((a, b) => a - b))] as const,
    );
    return new Map(folders.filter(([, steps]) => steps.size > 0).sort(([a], [b]) => a - b));
  }

  private merge(): number[] {
    return [...new Set([...this.byFolder.values()].flatMap((steps) => [...steps]))].sort((a, b) => a - b);
  }

  private numbersIn(folder: string): number[] {
    return numberedFolders(this.log.attempt(folder, () => fs.readdirSync(folder)) ?? []);
  }
}
