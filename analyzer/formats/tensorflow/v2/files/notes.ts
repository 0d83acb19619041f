/** What Graphstep's recorder writes beside TensorFlow's six files: records of JSON, in the same framing. */
import fs from 'node:fs';
import type { Literal } from '../../../../run/graph';
import type { ProblemLog } from '../../../common/problem-log';
import { EventFile, type FileSet, LONGEST_RECORD } from './file-sets';

const FORMAT_VERSIONS = [1, 2];

/** The start of a step that was recorded. */
export interface StepMark {
  readonly step: number;
  /** In seconds since the epoch. */
  readonly time: number;
  /** Its traces are in a file of their own, so that they can be deleted. */
  readonly hasOwnFile?: boolean;
}

/** A function that an operator calls, with its placeholders and results in the order of the operator's own. */
export interface Callee {
  readonly graph: string;
  readonly inputs: readonly string[];
  readonly outputs: readonly string[];
}

type Attributes = Record<string, Literal>;
type Note = Partial<
  StepMark & {
    formatVersion: number;
    graph: string;
    op: string;
    attributes: Attributes;
    calls: Callee;
    variables: object;
  }
>;

export class Notes {
  readonly marks: StepMark[] = [];
  private readonly marked = new Set<number>();
  private readonly attributes = new Map<string, Attributes>();
  private readonly callees = new Map<string, Callee>();
  /** By the id of a variable's handle. */
  readonly variableNames = new Map<number, string>();
  /** From version 2, each call of one function by another is an operator. */
  hasCalls = false;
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

  calleeOf(graphId: string, op: string): Callee | undefined {
    return this.callees.get(`${graphId}/${op}`);
  }

  private add({ formatVersion = 0, step, time, hasOwnFile, graph, op, attributes, calls, variables }: Note): void {
    if (!FORMAT_VERSIONS.includes(formatVersion)) throw new Error('its format version needs a newer Graphstep');
    this.hasCalls = formatVersion > 1;
    if (Array.isArray(calls?.inputs) && Array.isArray(calls.outputs)) this.callees.set(`${graph}/${op}`, calls);
    for (const [id, name] of Object.entries(variables ?? {})) this.variableNames.set(Number(id), String(name));
    if (attributes instanceof Object) return void this.attributes.set(`${graph}/${op}`, attributes);
    if (step === undefined) return;
    // A step that was recorded on demand may follow later ones.
    const isNew = Number.isInteger(step) && step >= 0 && !this.marked.has(step);
    if (!isNew || typeof time !== 'number') throw new Error('it does not begin a new step');
    this.marked.add(step);
    this.marks.push({ step, time, hasOwnFile });
  }
}
