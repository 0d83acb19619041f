import { LRUCache } from 'lru-cache';
import { confineTo } from '../../common/boundary';
import { ensure, once } from '../../common/collections';
import type { ArrayHeaderReader } from '../common/array-header';
import type { ProblemLog } from '../common/problem-log';
import type { Measurements, Recording } from '../../run/run';
import type { TracedObject, TraceEvent } from '../../run/trace';
import type { Reading } from '../../tensor/types';
import { TraceRecords } from '../trace/records';
import { Catalogue } from './catalogue';
import { mindsporeDialect } from './dialect';
import { type Entry, fileOf, seriesOf } from './files/entry';
import { readMeasurements } from './files/measurements';
import { TensorFiles } from './files/tensor-files';
import { Filing, type Listing } from './filing';
import type { DumpGraph } from './graph/node';
import type { Evidence } from './join/evidence';
import { Join } from './join/join';
import type { RankFolder } from './layout';
import { Marks } from './marks';
import type { RankFiles } from './rank-files';
import { readSettings, type Settings } from './settings';
import { Shared } from './shared';
import { DumpStep } from './step';
import { StepIndex } from './step-index';

const CACHED_STEPS = 4;
const STEPS_TO_BREAK_TIES = 3;

class DumpRecording implements Recording {
  constructor(
    private readonly entry: Entry,
    private readonly folder: number,
    private readonly files: TensorFiles,
  ) {}

  get file(): string {
    return fileOf(this.entry);
  }

  get series(): string {
    return `${this.folder} ${seriesOf(this.entry)}`;
  }

  get overflowed(): boolean | undefined {
    return this.entry.overflowed;
  }

  read(): Reading {
    return this.files.read(this.entry);
  }
}

/** Reads nothing until it is asked. */
export class DumpRank implements RankFiles<DumpStep> {
  readonly id: number;
  readonly dialect = mindsporeDialect;
  /** A step stays the same object for as long as anyone holds it, but only the dump's last few are held here. */
  private readonly steps = new LRUCache<number, { step?: Pick<WeakRef<DumpStep>, 'deref'> }>({ max: CACHED_STEPS });
  private readonly joins = new Map<DumpGraph, Join>();

  readonly settings = once((): Settings => {
    const settings = readSettings(this.location.folder, this.log);
    return { ...settings, device: this.location.steps ? 'Ascend' : (settings.device ?? this.location.device) };
  });
  readonly index = once(() => new StepIndex(this.location, this.log, this.lastStep));
  readonly catalogue = once(
    () => new Catalogue(this.location.folder, this.settings(), this.log, this.index(), this.shared, this.marks()),
  );
  readonly marks = once(
    () => new Marks(new TraceRecords(this.folder, this.log, this.readHeader), this.settings().everyKernel !== false),
  );
  readonly files = once(() => new TensorFiles(this.readHeader, this.log, this.settings()));

  /** One function alone is filed in order, and a dump that grows may yet add to any step. */
  private readonly filing = once(() => {
    const { byFolder, isGrowing, numbers } = this.index();
    return byFolder.size > 1 && !isGrowing ? new Filing(numbers, (step) => this.filedUnder(step)) : undefined;
  });

  /** Steps after `lastStep` are still being written. */
  constructor(
    private readonly location: RankFolder,
    readonly log: ProblemLog,
    private readonly readHeader: ArrayHeaderReader,
    private readonly lastStep = Infinity,
    private readonly shared = new Shared(),
  ) {
    this.id = location.id;
    // Users gather the ranks of several disks with links, so each rank is a boundary of its own.
    confineTo(location.folder);
  }

  get maySaturate(): boolean {
    return (this.settings().device ?? 'Ascend') === 'Ascend';
  }

  graphs(): readonly DumpGraph[] {
    return this.catalogue().graphs();
  }

  events(): TraceEvent[] {
    return this.marks().eventsIn(this.graphs());
  }

  objects(): TracedObject[] {
    return this.marks().objects();
  }

  stepNumbers(): readonly number[] {
    return this.index().numbers;
  }

  surelyHas(step: number): boolean {
    return this.index().surelyHas(step);
  }

  /** A step that was not dumped has no calls. */
  step(number: number): DumpStep {
    const known = ensure(this.steps, number, () => ({}));
    const step = known.step?.deref() ?? new DumpStep(this, number);
    known.step = { deref: () => step };
    // A weak reference keeps its target until the event loop turns, so a long synchronous loop must not make one for each step.
    this.shared.steps.set(step, () => {
      known.step = this.steps.peek(number) === known ? new WeakRef(step) : undefined;
    });
    return step;
  }

  recordings(step: number): Recording[] {
    return this.listingsOf(step).flatMap(({ folder, entries }) =>
      entries.map((entry) => new DumpRecording(entry, folder, this.files())),
    );
  }

  likeness(step: number): string | undefined {
    const parts = this.foldersOf(step).map((folder) => [folder, this.catalogue().likeness(folder, step)]);
    const isKnown = parts.length > 0 && parts.every(([, likeness]) => likeness) && !this.maySaturate;
    return isKnown && (this.filing()?.isInOrderAt(step) ?? true) ? parts.join() : undefined;
  }

  measurements(step: number): Measurements {
    const file = this.index().measurementsFile(step);
    return ensure(this.shared.measurements, file, () => readMeasurements(file, this.log));
  }

  get folder(): string {
    return this.location.folder;
  }

  /** The numbers of the graph folders that hold the step. */
  foldersOf(step: number): number[] {
    return [...this.index().byFolder].filter(([, steps]) => steps.has(step)).map(([folder]) => folder);
  }

  /** What ran in the step, wherever it was filed. */
  listingsOf(step: number): Listing[] {
    return this.filing()?.listingsOf(step) ?? this.filedUnder(step);
  }

  private filedUnder(step: number): Listing[] {
    return this.foldersOf(step).map((folder) => ({ folder, entries: this.catalogue().entries(folder, step) }));
  }

  /** What the step's own folders hold. */
  entriesOf(step: number): Entry[] {
    return this.filedUnder(step).flatMap(({ entries }) => entries);
  }

  /** Drops what was listed of a step whose files have changed. */
  forget(step: number): void {
    this.steps.delete(step);
    for (const folder of this.foldersOf(step)) this.catalogue().forget(folder, step);
  }

  join(graph: DumpGraph): Join {
    return ensure(this.joins, graph, () => new Join(graph, () => this.firstRuns(graph)));
  }

  private firstRuns(graph: DumpGraph): Evidence[] {
    const steps = this.index().fullestSteps(graph.folder, STEPS_TO_BREAK_TIES);
    return steps.flatMap((number) => {
      const runs = this.step(number).calls.flatMap((call) => call.runs);
      return runs.find((run) => run.graph === graph)?.evidence ?? [];
    });
  }
}
