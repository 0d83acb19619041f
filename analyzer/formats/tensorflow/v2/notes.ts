/** What Graphstep's recorder writes beside TensorFlow's six files: records of JSON, in the same framing. */
import fs from 'node:fs';
import type { Literal } from '../../../run/graph';
import type { ProblemLog } from '../../../run/problems';
import { EventFile, type FileSet, LONGEST_RECORD } from './file-sets';

const FORMAT_VERSION = 1;

/** The start of a step that was recorded. */
export interface StepMark {
  readonly step: number;
  /** In seconds since the epoch. */
  readonly time: number;
  /** Its traces are in a file of their own, so that they can be deleted. */
  readonly hasOwnFile?: boolean;
}

type Attributes = Record<string, Literal>;
type Note = Partial<StepMark & { formatVersion: number; graph: string; op: string; attributes: Attributes }>;

export class Notes {
  readonly marks: StepMark[] = [];
  private readonly attributes = new Map<string, Attributes>();
  readonly file: EventFile;
  private isPresent = false;

  constructor(set: FileSet, log: ProblemLog) {
    this.file = new EventFile(`${set.prefix}.graphstep_notes`, log);
  }

  /** False for a dump that was made by hand. */
  get exist(): boolean {
    return this.isPresent;
  }

  scan(): void {
    this.isPresent ||= fs.existsSync(this.file.path);
    if (this.isPresent) this.file.scan(LONGEST_RECORD, (bytes) => this.add(JSON.parse(bytes.toString()) as Note));
  }

  attributesOf(graphId: string, op: string): Attributes | undefined {
    return this.attributes.get(`${graphId}/${op}`);
  }

  private add({ formatVersion, step, time, hasOwnFile, graph, op, attributes }: Note): void {
    if (formatVersion !== FORMAT_VERSION) throw new Error('its format version needs a newer Graphstep');
    if (attributes instanceof Object) return void this.attributes.set(`${graph}/${op}`, attributes);
    if (step === undefined) return;
    const follows = Number.isInteger(step) && step > (this.marks.at(-1)?.step ?? -1);
    if (!follows || typeof time !== 'number') throw new Error('it does not begin a later step');
    this.marks.push({ step, time, hasOwnFile });
  }
}
