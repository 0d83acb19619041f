/** Records a script: runs it step by step, within the space that it is given. */
import type { Writable } from 'node:stream';
import { causeOf } from '../common/errors';
import { factsIn, GrowingRun, noteBatch } from '../open';
import type { Rewind, Run } from '../run/run';
import { Disk } from './disk';
import { checkEager } from './eager';
import { RecordingFolder } from './folder';
import type { Observations } from './framework';
import { diagnose, FRAMEWORKS, WORDS } from './frameworks';
import { Job, type JobHost } from './job';
import type { LiveRun } from './live-run';
import { checkOptions, type RecordOptions } from './options';
import type { Orders } from './orders';
import { Packer } from './packer';
import type { Report } from './reports';

const DISK_POLL_MS = 200;
/** The size of a step can change with its inputs, so it is measured again now and then. */
const STEPS_PER_MEASUREMENT = 50;
/** MindSpore 2.0 logs the construct frames of some failures just before the traceback, which lacks them. */
const LOGGED_FRAMES = /^.*(\[ERROR\] ANALYZER[^\n]*Exception happened.*?\n)Traceback \(/s;

const CHILD_DUMPED =
  'The dump holds steps of a process in which the recorder did not start, since it had lost PYTHONPATH. They were written ' +
  'outside the limits and stops that were asked for.';

export interface Outcome {
  readonly exitCode: number;
  /** Whether Graphstep ended the script. */
  readonly killed: boolean;
  /** Whether no step was recorded. */
  readonly empty: boolean;
  /** What went wrong and what to change, where that is known. */
  readonly diagnosis?: string;
  /** The file that holds the traceback which ended the script. */
  readonly errorLog?: string;
}

export class Recorder implements LiveRun {
  readonly outcome: Promise<Outcome>;
  readonly canHold = true;
  ended = false;
  takeovers = 0;
  private readonly job: Job;
  private dump: GrowingRun;
  private readonly disk: Disk;
  private packer: Packer;
  private readonly seen: Observations = { imported: new Set(), warnings: new Set(), compiled: false, steps: 0 };
  private readonly told = new Set<string>();
  private waiting?: Promise<void>;
  private finishedStep = -1;
  private lastRewound = -1;
  private stepsShown = 0;
  /** Why the job cannot train without a dump. */
  private obstacle?: string;
  /** Whether the recording has gained something else than later steps since it was last read. */
  private isStale = false;
  private trainerFailed = false;
  private exited = false;
  private interrupted = false;
  /** Whether the script was ended in the middle of a step, which is then half written. */
  private cutOff = false;
  private killed?: { readonly why?: string };

  /** Throws a `UserError` if the script cannot be started. `out` is the recording's own folder. */
  static async start(options: RecordOptions, host: JobHost, out?: string): Promise<Recorder> {
    checkOptions(options);
    checkEager(options);
    for (const framework of FRAMEWORKS) framework.check(options);
    const folder = new RecordingFolder(options, out);
    let recorder: Recorder | undefined;
    try {
      recorder = new Recorder(options, host, folder);
      await recorder.job.started;
      return recorder;
    } catch (error) {
      await recorder?.outcome;
      folder.discard();
      throw error;
    }
  }

  private constructor(
    private readonly options: RecordOptions,
    private readonly host: JobHost,
    readonly folder: RecordingFolder,
  ) {
    this.disk = new Disk(folder.path, options.minFreeMb);
    this.disk.requireRoomForStep();
    this.dump = new GrowingRun(folder.path);
    this.packer = new Packer(this.dump, options.keepSteps, (text) => host.notice(text));
    this.job = new Job(folder.path, options, host, {
      hear: (report, isTrainer) => this.attempt(() => this.hear(report, isTrainer)),
      hasTrained: () => this.hasTrained(),
      beginAnew: (launcher) => this.beginAnew(launcher),
    });
    const poll = setInterval(() => this.attempt(() => this.watchDisk()), DISK_POLL_MS);
    this.outcome = this.job.exited.then((exitCode) => {
      clearInterval(poll);
      return this.conclude(exitCode);
    });
    this.waiting = this.waitForHold();
  }

  /** Undefined unless the script trains without a dump. */
  get rewind(): Rewind | undefined {
    return this.folder.notes.rewind;
  }

  get orders(): Orders | undefined {
    return this.options.rewind && this.obstacle === undefined ? this.job.orders : undefined;
  }

  get isRunning(): boolean {
    return this.waiting !== undefined;
  }

  get input(): Writable | undefined {
    return this.job.input;
  }

  get run(): Run | undefined {
    return this.dump.run;
  }

  /** Throws a `UserError`, and keeps the script held, when the disk has no room for another step. */
  async wait(): Promise<void> {
    if (!this.waiting) {
      if (!this.exited) this.disk.requireRoomForStep();
      this.job.gate.open();
      this.waiting = Promise.all([this.waitForHold(), this.packer.work()]).then(() => undefined);
    }
    await this.waiting;
  }

  reveal(): number[] {
    const before = this.run;
    this.waiting = undefined;
    this.ended = this.finishedStep === Infinity;
    if (this.ended && this.cutOff) return [];
    const steps = this.dump.reveal(this.finishedStep, this.isStale);
    this.isStale = false;
    for (const step of steps) {
      const due = this.stepsShown++ % STEPS_PER_MEASUREMENT === 0;
      if (due || this.run !== before) this.disk.noteStep(this.dump.bytesOf(step));
      this.packer.admit(step);
    }
    return steps;
  }

  /** The signal is the script's to handle. */
  interrupt(signal: NodeJS.Signals): void {
    this.interrupted = true;
    this.job.signal(signal);
  }

  /** `why` becomes the outcome's diagnosis. */
  async close(why?: string): Promise<void> {
    if (!this.exited) this.killed ??= { why };
    await this.job.kill();
    await Promise.all([this.outcome, this.waiting]);
    await this.packer.finish();
  }

  private async waitForHold(): Promise<void> {
    const held = await this.job.gate.closed;
    // A rank that has evaluated alone gives the steps that all have run again higher numbers.
    this.finishedStep = Math.max(held, this.lastRewound);
    this.job.orders.settle();
  }

  private hear(report: Report, isTrainer: boolean): void {
    const { seen, folder } = this;
    const facts = factsIn(report, folder.notes);
    if (facts) folder.note(facts);
    switch (report.event) {
      case 'started':
        seen.python ??= report.python;
        return;
      case 'joined':
        seen.python = report.python;
        return folder.note({ python: report.python, ...(!this.options.program && { program: report.program }) });
      case 'unrecorded':
        return this.host.notice(
          `${report.program} is not recorded: another process of the job ran compiled code first.`,
        );
      case 'imported':
        return void seen.imported.add(report.module);
      case 'compiling':
        return void (seen.compiled = true);
      case 'source':
        return folder.keepSource(report.file, report.isUtf8 ? report.text : `\ufeff${report.text}`);
      case 'step':
        if (seen.steps === 0) this.checkFirstStep();
        seen.steps = Math.max(seen.steps, report.step + 1);
        return;
      case 'batch':
        // The reports of several ranks would not pair with one rank's calls.
        return this.job.gate.hasOneRank && !this.options.ranks ? noteBatch(folder.path, report) : undefined;
      case 'obstacle':
        this.obstacle = report.reason;
        return this.job.orders.wantsAll ? undefined : this.warn('notWaiting', report.reason);
      case 'waiting':
      case 'rewound':
      case 'standstill':
      case 'unexplained':
        if (report.event === 'waiting' && seen.steps === 0) this.checkFirstStep();
        if (report.event === 'rewound') this.lastRewound = Math.max(this.lastRewound, report.step);
        seen.isWaiting = true;
        this.isStale ||= report.event !== 'rewound' || report.step <= this.finishedStep;
        return;
      case 'finished':
        return void (seen.steps = report.steps);
      case 'warning':
        // A function that fails while it is traced never runs, although it was to be compiled.
        if (report.kind === 'eager' && seen.failure !== undefined) return;
        return this.warn(report.kind, report.subject);
      case 'failed':
        // The first failure of a trainer is the cause of those that follow it, in its launcher and in other ranks.
        if (!this.trainerFailed && (isTrainer || seen.failure === undefined)) seen.failure = report.text;
        this.trainerFailed ||= isTrainer;
    }
  }

  private hasTrained(): boolean {
    const graphs = this.run?.ranks.flatMap((rank) => rank.graphs()) ?? [];
    return this.seen.isWaiting === true || graphs.some(({ nodes }) => nodes.some(({ pass }) => pass === 'backward'));
  }

  private async beginAnew(launcher: string): Promise<void> {
    const { folder, host, options } = this;
    await this.packer.finish();
    this.attempt(() => folder.dropSteps(launcher));
    this.dump = new GrowingRun(folder.path);
    this.packer = new Packer(this.dump, options.keepSteps, (text) => host.notice(text));
    [this.finishedStep, this.lastRewound, this.seen.steps, this.obstacle] = [-1, -1, 0, undefined];
    this.takeovers++;
    host.notice(`${launcher} trained nothing, so the process that it started is recorded in its place.`);
  }

  private checkFirstStep(): void {
    const { path, notes } = this.folder;
    const why = FRAMEWORKS.map((one) => one.refusal?.(path, notes.framework?.device ?? '')).find(Boolean);
    if (why) void this.close(why);
  }

  /** Each is told once. `subject` takes the place of `%s` in the framework's words. */
  private warn(kind: string, subject = ''): void {
    this.seen.warnings.add(kind);
    const text = WORDS[kind]?.replace('%s', () => subject);
    if (text === undefined || this.told.has(text)) return;
    this.told.add(text);
    this.host.notice(text);
  }

  private watchDisk(): void {
    const emergency = this.job.gate.isClosed ? undefined : this.disk.emergency();
    if (emergency) void this.close(emergency);
  }

  /** The script must not run on when its recording can no longer be written. */
  private attempt(work: () => void): void {
    try {
      work();
    } catch (error) {
      void this.close(`Stopped because ${this.folder.path} cannot be written: ${causeOf(error)}.`);
    }
  }

  private conclude(exitCode: number): Outcome {
    const { seen, killed, folder } = this;
    this.exited = true;
    this.cutOff = killed !== undefined || this.interrupted;
    // The job has got over the failure of a helper.
    if (exitCode === 0) seen.failure = undefined;
    let errorLog: string | undefined;
    this.attempt(() => {
      folder.note({
        exitCode,
        python: seen.python,
        steps: seen.steps,
        stoppedAfter: this.cutOff ? this.finishedStep : undefined,
      });
      const logged = LOGGED_FRAMES.exec(this.job.stderrTail)?.[1] ?? '';
      if (seen.failure !== undefined) errorLog = folder.keepFailure(logged + seen.failure);
    });
    this.job.gate.end();
    const lastStep = this.dump.lastBegun();
    const empty = lastStep < 0;
    if (lastStep > seen.steps) this.host.notice(CHILD_DUMPED);
    const diagnosis = killed ? killed.why : diagnose(seen, this.options, exitCode, empty);
    return { exitCode, killed: killed !== undefined, empty, diagnosis, errorLog };
  }
}
