/** Finds the sets of six files that Debugger V2 writes, one set for each process. */
import fs from 'node:fs';
import path from 'node:path';
import { causeOf } from '../../../../common/errors';
import type { ProblemLog } from '../../../common/problem-log';
import { type RecordVisitor, scanRecords } from '../../../common/record-file';
import { type DebugEvent, decodeEvent } from '../../messages';

const METADATA = /^(.+)\.metadata$/;
const PREFIX = 'tfdbg_events.';
/** Protocol buffers end at 2 GiB. */
export const LONGEST_RECORD = 2 ** 31;

export interface FileSet {
  /** The path of each file, without its suffix. */
  readonly prefix: string;
  readonly version?: string;
  readonly runId?: string;
  /** In seconds since the epoch. */
  readonly started: number;
}

export const isMetadataFile = (name: string): boolean => name.startsWith(PREFIX) && METADATA.test(name);

/** One file of a set. Each scan goes on from the last whole record, so that the file may be growing. */
export class EventFile {
  private end = 0;
  private size = 0;
  private hasPack = false;

  /** `pack` takes the file's place once it exists. */
  constructor(
    readonly path: string,
    private readonly log: ProblemLog,
    readonly pack?: string,
  ) {}

  /** `lost` is told of each record that cannot be used. Only the first is reported. */
  scan(longest: number, record: RecordVisitor['record'], lost?: () => void, skim?: RecordVisitor['skim']): void {
    const damaged = (offset: number, cause: string): void => {
      if (this.log.problems.every(({ file }) => file !== this.path)) {
        this.log.report(this.path, `the record at byte ${offset} is damaged: ${cause}`);
      }
      lost?.();
    };
    const guarded = (bytes: Buffer, offset: number, length: number): void => {
      try {
        record(bytes, offset, length);
      } catch (error) {
        damaged(offset, causeOf(error));
      }
    };
    try {
      ({ end: this.end, size: this.size } = scanRecords(this.path, this.end, {
        longest,
        record: guarded,
        damaged,
        skim,
      }));
    } catch (error) {
      if (!this.isPacked) this.log.report(this.path, causeOf(error));
    }
  }

  get isPacked(): boolean {
    return (this.hasPack ||= this.pack !== undefined && fs.existsSync(this.pack));
  }

  events(visit: (event: DebugEvent) => void): void {
    this.scan(LONGEST_RECORD, (bytes) => visit(decodeEvent(bytes)));
  }

  /** How many bytes the whole records so far take. */
  get scanned(): number {
    return this.end;
  }

  /** The offset of the unfinished record at the end, if there is one. */
  get cutAt(): number | undefined {
    return this.end < this.size && !this.isPacked ? this.end : undefined;
  }
}

/** Oldest first. */
export function fileSetsIn(folder: string, log: ProblemLog): FileSet[] {
  const sets = fs
    .readdirSync(folder)
    .filter(isMetadataFile)
    .map((name) => {
      const prefix = path.join(folder, name.replace(METADATA, '$1'));
      let set: FileSet = { prefix, started: parseInt(name.slice(PREFIX.length)) || 0 };
      new EventFile(`${prefix}.metadata`, log).events(({ metadata, time }) => {
        if (metadata) set = { prefix, started: time || set.started, version: metadata.version, runId: metadata.runId };
      });
      return set;
    });
  return sets.sort((a, b) => a.started - b.started);
}
