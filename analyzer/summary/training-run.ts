/** The summary, lineage and event files of one folder, read as far as they have been written. */
import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { causeOf } from '../common/errors';
import { SummaryIndex } from '../formats/summary/events';
import { LineageContents, mergeFiles } from '../formats/summary/lineage';
import { type Contents, LogFile, type LogProblem, type RecordPlace } from '../formats/summary/log-file';
import type { Item, ItemKind, LogIndex } from '../formats/summary/log-index';
import type { Lineage } from '../formats/summary/model';
import { type LogKind, logKind, logsAmong } from '../formats/summary/names';
import { EventIndex } from '../formats/tensorboard/events';
import { ensure } from '../common/collections';
import { formatNumber } from '../tensor/format';
import { byName } from './find';
import { latestTraining } from './latest-training';
import { attemptsOf, type Line, linesOf } from './lines';

/** Keras logs into these two folders, and its hyperparameters go into the one above them. */
const PART_OF_FIT = /^(train|validation)$/;

export class TrainingRun {
  /** Changes whenever `update` finds something new. */
  version = '';
  private summaries: LogFile<SummaryIndex>[] = [];
  private lineages: LogFile<LineageContents>[] = [];
  private events: LogFile<EventIndex>[] = [];
  private above?: TrainingRun;
  private failure?: string;
  private readonly lines = new Map<string, Line[]>();

  /** With `only`, the folder's other files are passed over. */
  constructor(
    readonly folder: string,
    private readonly only?: string,
  ) {}

  /** Lineage files are small and summaries may be huge, so they can be read apart. Event files hold both. */
  update(...kinds: ('summary' | 'lineage')[]): this {
    let files: string[] = [];
    try {
      const names = this.only ? [this.only] : fs.readdirSync(this.folder);
      files = logsAmong(names).map((name) => path.join(this.folder, name));
      this.failure = undefined;
    } catch (error) {
      this.failure = causeOf(error);
    }
    const follow = <Held extends Contents>(kind: LogKind, known: LogFile<Held>[], empty: () => Held) => {
      if (kind !== 'tensorboard' && !kinds.includes(kind)) return known;
      const logs = files
        .filter((file) => logKind(file) === kind)
        .map((file) => known.find((log) => log.file === file) ?? new LogFile(file, empty));
      if (logs.filter((log) => log.update()).length > 0 || logs.length !== known.length) {
        this.version = randomUUID();
        this.lines.clear();
      }
      return logs;
    };
    this.summaries = follow('summary', this.summaries, () => new SummaryIndex());
    this.lineages = follow('lineage', this.lineages, () => new LineageContents());
    this.events = follow('tensorboard', this.events, () => new EventIndex());
    if (this.events.length > 0 && !this.only && PART_OF_FIT.test(path.basename(this.folder))) {
      (this.above ??= new TrainingRun(path.dirname(this.folder))).update();
    }
    return this;
  }

  private get logs(): LogFile<Contents>[] {
    return [...this.summaries, ...this.lineages, ...this.events];
  }

  private get indexes(): LogIndex[] {
    return [...this.summaries, ...this.events].map((log) => log.contents);
  }

  get problems(): LogProblem[] {
    const own = this.failure ? [{ file: this.folder, cause: this.failure }] : [];
    return [...own, ...this.logs.flatMap((log) => log.problems)];
  }

  /** The files that end inside a record. They are not damaged. */
  get unfinished(): LogProblem[] {
    return this.logs.flatMap(({ file, unfinishedAt: offset }) => {
      const cause = `the record at offset ${offset} is still being written, or its writer was stopped`;
      return offset === undefined ? [] : [{ file, offset, cause }];
    });
  }

  get lineage(): Lineage {
    const sessions = [...this.events, ...(this.above?.events ?? [])].flatMap((log) => log.contents.sessions);
    const indexes = this.events.map((log) => log.contents);
    // Nothing ties an event file to a lineage file beside it, so they never share a row.
    if (this.lineages.length === 0) return { userDefined: {}, ...latestTraining(indexes, sessions) };
    const lineage = this.lineages.map((log) => log.contents.lineage).reduce(mergeFiles);
    const rate = lineage.trainLineage?.learningRate;
    if (rate === undefined || !Number.isFinite(rate)) return lineage;
    // The user typed 0.1, and float32 made 0.10000000149 of it.
    return {
      ...lineage,
      trainLineage: { ...lineage.trainLineage, learningRate: Number(formatNumber(rate, 'float32')) },
    };
  }

  get graphs(): RecordPlace[] {
    return this.summaries.flatMap((log) => log.contents.graphs);
  }

  tags(kind: ItemKind | 'scalar'): string[] {
    const tags = this.indexes.flatMap((contents) => [
      ...(kind === 'scalar' ? contents.scalars : contents.items[kind]).keys(),
    ]);
    return [...new Set(tags)].sort(byName);
  }

  /** One line for each attempt. */
  scalars(tag: string): Line[] {
    return ensure(this.lines, tag, () =>
      linesOf(this.indexes.flatMap((contents) => contents.scalars.get(tag)?.points() ?? [])),
    );
  }

  /** One list for each attempt, by ascending step. Of the items that a file has for one step, the last counts. */
  items(kind: ItemKind, tag: string): Item[][] {
    const parts = this.indexes.flatMap((contents) => {
      const byStep = new Map(contents.items[kind].get(tag)?.map((item) => [item.step, item]));
      return byStep.size > 0 ? [[...byStep.values()].sort((a, b) => a.step - b.step)] : [];
    });
    return attemptsOf(parts, (items) => [items[0]!.step, items.at(-1)!.step]).map((attempt) => attempt.flat());
  }
}

/** Names each folder by its path from the nearest of the roots that holds it. */
export function runName(folder: string, roots: readonly string[]): string {
  const root = roots.find((candidate) => folder.startsWith(path.join(candidate, path.sep)));
  if (root === undefined) return path.basename(folder);
  const base = roots.length > 1 ? path.dirname(root) : root;
  return path.relative(base, folder).split(path.sep).join('/');
}
