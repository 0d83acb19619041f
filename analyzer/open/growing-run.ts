/** A dump that is still being written, of which only the finished steps show. */
import { PackWriters } from '../formats/common/packs';
import type { Run } from '../run/run';
import { searchDumps, type FoundDump } from './find';
import type { DumpFormat } from './formats';
import { isFinishedRecording, openWithNotes } from './recording';

export class GrowingRun {
  private found?: FoundDump;
  private opened?: ReturnType<typeof openWithNotes>;
  private progress?: ReturnType<DumpFormat['follow']>;
  private newest = -1;
  private revision = 0;
  private readonly writers = new PackWriters();

  /** The folder need not hold a dump yet, or even exist. */
  constructor(private readonly folder: string) {}

  /** Undefined until a step has been revealed. It gains steps in place, and is replaced when a graph first runs. */
  get run(): Run | undefined {
    return this.newest < 0 ? undefined : this.opened?.run;
  }

  /** The last step that the files show to be finished: -1 for none, and Infinity once the job is known to be over. */
  lastFinished(): number {
    const found = this.find();
    if (!found) return isFinishedRecording(this.folder) ? Infinity : -1;
    if (isFinishedRecording(found.folder)) return Infinity;
    return (this.progress ??= found.format.follow(found.folder)).lastFinished();
  }

  /**
   * Takes in the steps up to `last`, and returns the new ones in ascending order. One that has gained more is new again.
   * `isStale` says that some may lie before steps that were revealed, or that the manifest has news.
   */
  reveal(last: number, isStale = false): number[] {
    const found = this.find();
    if (!found) return [];
    const shown = new Map(isStale ? this.run?.ranks.map((rank) => [rank.id, new Set(rank.stepNumbers())]) : []);
    // What was opened before its first step knows nothing of where steps go.
    if (isStale || this.newest < 0 || !this.opened?.dump.reveal(last)) this.opened = openWithNotes(found, last);
    const { dump } = this.opened;
    const grown = (dump.revisionOf?.(this.newest) ?? 0) > this.revision ? [this.newest] : [];
    const fresh = this.opened.run.ranks.flatMap((rank) => {
      const numbers = rank.stepNumbers();
      if (isStale) return numbers.filter((step) => !shown.get(rank.id)?.has(step));
      return numbers.slice(numbers.findLastIndex((step) => step <= this.newest) + 1);
    });
    const steps = [...new Set([...grown, ...fresh])].sort((a, b) => a - b);
    this.newest = Math.max(steps.at(-1) ?? -1, this.newest);
    this.revision = dump.revisionOf?.(this.newest) ?? 0;
    return steps;
  }

  /** The last step that has begun on disk, revealed or not, or -1. */
  lastBegun(): number {
    const found = this.find();
    const ranks = found ? openWithNotes(found, Infinity).run.ranks : [];
    return Math.max(-1, ...ranks.map((rank) => rank.stepNumbers().at(-1) ?? -1));
  }

  bytesOf(step: number): number {
    return this.opened?.dump.bytesOf?.(step) ?? 0;
  }

  /** Deletes the step's tensors, and keeps their statistics. Only the recorder that made the folder may call it. */
  async summarise(step: number): Promise<void> {
    await this.opened?.dump.summarise?.(step, this.writers);
  }

  /** Stores each of the step's tensors once, with its statistics. Only the recorder that made the folder may call it. */
  async pack(step: number): Promise<void> {
    await this.opened?.dump.pack?.(step, this.writers);
  }

  private find(): FoundDump | undefined {
    return (this.found ??= searchDumps(this.folder)[0]);
  }
}
