/** The eager code that one rank recorded. */
import { createHash } from 'node:crypto';
import { LRUCache } from 'lru-cache';
import { ensure } from '../../common/collections';
import type { Dialect } from '../../run/dialect';
import type { Measure, Step } from '../../run/run';
import type { TraceEvent } from '../../run/trace';
import type { ArrayHeaderReader } from '../common/array-header';
import type { ProblemLog } from '../common/problem-log';
import { TraceRecords } from '../trace/records';
import { type Fields, fieldsOf, listOf } from '../trace/values';
import { EagerCall } from './call';
import { type EagerGraph, eagerGraph } from './graph';
import { StepFiles, stepsIn } from './step-files';

/** Past the ids of compiled graphs. */
const FIRST_GRAPH_ID = 1_000_000;

export class EagerFolder {
  steps: readonly number[] = [];
  private readonly records: TraceRecords;
  private readonly graphs = new LRUCache<string, EagerGraph>({ max: 32 });
  private made = FIRST_GRAPH_ID;

  constructor(
    private readonly folder: string,
    private readonly dialect: Dialect,
    private readonly log: ProblemLog,
    readHeader: ArrayHeaderReader,
  ) {
    this.records = new TraceRecords(folder, log, readHeader);
  }

  /** Takes in the steps up to `last`. */
  show(last: number): void {
    this.steps = stepsIn(this.folder, this.log).filter((step) => step <= last);
  }

  filesOf(step: number): StepFiles {
    return new StepFiles(this.folder, step, this.log);
  }

  events(): TraceEvent[] {
    this.records.scan();
    return [...this.records.events.values()].map(({ event }) => event);
  }

  callsOf(step: Step): EagerCall[] {
    if (!this.steps.includes(step.number)) return [];
    const files = this.filesOf(step.number);
    this.records.scan();
    const read = () => files.records().map((one) => new EagerCall(step, this.graphOf(one), one, files, this.records));
    return this.log.attempt(files.recordsFile, read) ?? [];
  }

  async summarise(step: Step, measure: Measure): Promise<void> {
    const readings = this.callsOf(step).flatMap((call) => call.readings());
    await this.filesOf(step.number).summarise(readings, measure);
  }

  /** Steps that ran the same operators share a graph. */
  private graphOf({ graph, events }: Fields): EagerGraph {
    const [first] = listOf(listOf(events)[0] ?? []);
    const key = createHash('sha1').update(JSON.stringify(graph)).digest('base64');
    const objectOf = (id: unknown) => this.records.objectAt(id, first);
    return ensure(this.graphs, key, () => eagerGraph(this.made++, fieldsOf(graph), this.dialect, objectOf));
  }
}
