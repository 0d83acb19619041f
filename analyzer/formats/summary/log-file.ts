/** Follows one summary, lineage or event file as it grows. */
import fs from 'node:fs';
import { causeOf } from '../../common/errors';
import { withFile } from '../../common/read-file';
import { maskedChecksum, scanRecords } from '../common/record-file';

export const LONGEST_RECORD_MIB = 256;
const LISTED_PROBLEMS = 100;
/** A record's length and that length's checksum come before its payload, and the payload's checksum after it. */
const HEADER = 12;
const FOOTER = 4;

/** Something that could not be read. `offset` is where the record begins, if one is at fault. */
export interface LogProblem {
  readonly file: string;
  readonly offset?: number;
  readonly cause: string;
}

/** Where a record's payload lies. */
export interface RecordPlace {
  readonly file: string;
  readonly offset: number;
  readonly length: number;
}

/** Gathers what a file holds. It throws the cause for a record that it cannot use. */
export interface Contents {
  add(payload: Buffer, place: RecordPlace): void;
  /** Is first offered each payload, at `start` in `view`. True if it took it. */
  skim?(view: DataView, start: number, length: number): boolean;
}

export class LogFile<Held extends Contents> {
  contents: Held;
  /** Where the last record begins if it is not whole. That is no damage, since its writer may still be at work. */
  unfinishedAt?: number;
  private damage: LogProblem[] = [];
  private unlisted = 0;
  private failure?: string;
  private end = 0;
  private stamp = '';
  /** The bytes before `end`, by which a file that grew is told from one that was replaced. */
  private tail = '';

  constructor(
    readonly file: string,
    private readonly empty: () => Held,
  ) {
    this.contents = empty();
  }

  get problems(): LogProblem[] {
    const more = this.unlisted > 0 ? [`${this.unlisted} more records are left out`] : [];
    const causes = [...more, ...(this.failure ? [this.failure] : [])];
    return [...this.damage, ...causes.map((cause) => ({ file: this.file, cause }))];
  }

  /** Reads what has been added. False if nothing has changed. */
  update(): boolean {
    const failed = this.failure;
    try {
      const { size, mtimeMs } = fs.statSync(this.file);
      const stamp = `${size} ${mtimeMs}`;
      if (stamp === this.stamp && !failed) return false;
      this.readOn(size);
      [this.stamp, this.failure] = [stamp, undefined];
      return true;
    } catch (error) {
      this.failure = causeOf(error);
      this.forget();
      return this.failure !== failed;
    }
  }

  private forget(): void {
    Object.assign(this, { contents: this.empty(), damage: [], unlisted: 0, end: 0, unfinishedAt: undefined });
  }

  private readTail(): string {
    const length = Math.min(this.end, 64);
    return withFile(this.file, (read) => read(this.end - length, length).toString('hex'));
  }

  private readOn(sizeNow: number): void {
    const { file } = this;
    // A file that changed and gained nothing was written over.
    if (sizeNow <= this.end || this.readTail() !== this.tail) this.forget();
    const damaged = (offset: number, cause: string): void => {
      if (this.damage.length >= LISTED_PROBLEMS) this.unlisted++;
      else this.damage.push({ file, offset, cause: `the record at offset ${offset} is left out: ${cause}` });
    };
    const { end, size } = scanRecords(file, this.end, {
      longest: LONGEST_RECORD_MIB * 2 ** 20,
      damaged,
      skim: (view, start, _offset, length) => this.contents.skim?.(view, start, length) ?? false,
      record: (payload, offset, length) => {
        try {
          if (payload.length < length) throw new Error(`it is longer than ${LONGEST_RECORD_MIB} MiB`);
          this.contents.add(payload, { file, offset, length });
        } catch (error) {
          damaged(offset - HEADER, causeOf(error));
        }
      },
    });
    this.end = end;
    this.tail = this.readTail();
    this.unfinishedAt = end < size ? end : undefined;
  }
}

/** Reads a record again. Throws the cause if it is no longer there. */
export function readRecord({ file, offset, length }: RecordPlace): Buffer {
  const bytes = withFile(file, (read) => read(offset, length + FOOTER));
  const payload = bytes.subarray(0, length);
  if (bytes.length < length + FOOTER || maskedChecksum(payload) !== bytes.readUInt32LE(length)) {
    throw new Error('it has changed since it was read');
  }
  return payload;
}
