/** Replays a run while it is being written. The job goes on only when the replay needs its next step. */
import { once } from 'node:events';
import { setTimeout } from 'node:timers/promises';
import type { DebugProtocol } from '@vscode/debugprotocol';
import { UserError } from '../../analyzer/common/errors';
import { type LiveRun, Recorder, recordFirstSteps } from '../../analyzer/record';
import type { Stop } from '../../analyzer/replay/replay';
import type { Run } from '../../analyzer/run/run';
import { explain } from '../errors';
import { PAUSED } from '../execution';
import type { SessionParts } from '../feature';
import type { LaunchAttributes } from '../../protocol/adapter';
import { Rewinding } from './rewinding';
import { startLiveRun } from './start';

/** How long Pause waits for a step that is being dumped, before it settles for the one before. */
const PAUSE_PATIENCE_MS = 3000;
/** Typed in the debug console, it ends the script's input. */
const END_OF_INPUT = '^D';

/** Clients offer Pause only for a thread. */
export const STARTING_THREADS: DebugProtocol.Thread[] = [{ id: 1, name: 'Running the script' }];

export class Live {
  private job?: LiveRun;
  private readonly rewinding: Rewinding;
  private stopAtFirstStep = false;
  private isMoving = false;
  private takeovers?: number;

  /** `show` opens the run once it has a step. */
  constructor(
    private readonly session: Pick<SessionParts, 'client' | 'target' | 'breakpoints' | 'execution'>,
    private readonly show: (attributes: LaunchAttributes, run: Run) => Promise<void>,
  ) {
    this.rewinding = new Rewinding(session, (job) => this.reveal(job));
    session.execution.forward = (go, signal, isStepping) => {
      this.isMoving = true;
      return this.forward(go, signal, isStepping).finally(() => (this.isMoving = false));
    };
  }

  /** Whether a job runs that has no step to show yet. */
  get isStarting(): boolean {
    return this.job !== undefined && !this.session.target.isOpen;
  }

  get isRunning(): boolean {
    return this.job?.ended === false;
  }

  /** Resolves once the job runs, which is long before its first step. */
  async open(attributes: LaunchAttributes): Promise<void> {
    const { client, target, breakpoints } = this.session;
    target.close();
    breakpoints.rebind();
    const job = (this.job = await startLiveRun(attributes, client));
    this.stopAtFirstStep = false;
    this.rewinding.follow(job);
    const { firstSteps } = attributes;
    const work = firstSteps && job instanceof Recorder ? this.recordOnly(job, firstSteps) : this.begin(job, attributes);
    work.catch(async (error: unknown) => {
      client.print('important', explain(error));
      await job.close();
      client.emit('terminated', undefined);
    });
  }

  pauseAtFirstStep(): void {
    this.stopAtFirstStep = true;
    if (!this.rewinding.pause()) this.session.client.print('console', 'Pausing as soon as the first step is recorded.');
  }

  /** Gives a line to the script's standard input, and says whether it did. At a stop, lines are for the debugger. */
  type(line: string): boolean {
    const input = this.isStarting || this.isMoving ? this.job?.input : undefined;
    if (!input?.writable) return false;
    if (line === END_OF_INPUT) input.end();
    else input.write(`${line}\n`);
    return true;
  }

  async close(): Promise<void> {
    const { job } = this;
    this.job = undefined;
    this.rewinding.follow(undefined);
    await job?.close();
  }

  private async recordOnly(job: Recorder, steps: number): Promise<void> {
    const { client } = this.session;
    const { empty, diagnosis, killed, exitCode } = await recordFirstSteps(job, steps);
    if (job !== this.job) return;
    if (!empty && !diagnosis && (killed || exitCode === 0))
      client.emit('graphstep/firstSteps', { folder: job.folder.path });
    client.emit('terminated', undefined);
  }

  private async begin(job: LiveRun, attributes: LaunchAttributes): Promise<void> {
    while (!job.ended && (!job.run || attributes.noDebug)) {
      await this.rewinding.prepare(attributes.stopOnEntry === true || this.stopAtFirstStep);
      await job.wait();
      if (job !== this.job) return;
      job.reveal();
      this.rewinding.tell();
    }
    if (!job.run || attributes.noDebug) return this.session.client.emit('terminated', undefined);
    this.takeovers = job.takeovers;
    const isAtStart = job.run.ranks.every((rank) => rank.stepNumbers().at(-1) === 0) || !job.rewind;
    if (this.stopAtFirstStep && !isAtStart) this.rewinding.stop ??= { reason: 'pause' };
    await this.show(this.stopAtFirstStep && isAtStart ? { ...attributes, stopOnEntry: true } : attributes, job.run);
  }

  /** Repeats a move that has reached the newest step, as further steps arrive. */
  private async forward(go: () => Stop | Promise<Stop>, signal: AbortSignal, isStepping: boolean): Promise<Stop> {
    const { job, rewinding } = this;
    const { client, target } = this.session;
    let isRunning = false;
    const impatient = once(signal, 'abort').then(async () => {
      const isToRecord = isRunning && rewinding.pause();
      // The newest step that was recorded may lie far back.
      if (signal.reason === PAUSED && isToRecord) await job?.wait().catch(() => undefined);
      if (signal.reason === PAUSED && job?.canHold) await setTimeout(PAUSE_PATIENCE_MS, undefined, { ref: false });
    });
    for (let isNewStep = false; ; isNewStep = true) {
      let stop = await go();
      // The script is already held at the end of the step that just came, so a pause goes on to there.
      if (isNewStep && stop.reason === 'pause' && signal.reason === PAUSED) stop = await go();
      if (stop.reason !== 'end' || !job) return stop;
      const due = rewinding.stop;
      rewinding.stop = undefined;
      if (due) return target.replay.jumpTo(stop.position, due.reason, due.explanation);
      if (job.ended) return stop;
      try {
        await rewinding.prepare(isStepping);
        isRunning = !signal.aborted;
        const arrived = isRunning && (await Promise.race([job.wait().then(() => true), impatient]));
        if (!arrived) return target.replay.jumpTo(stop.position, 'pause');
      } catch (error) {
        if (!(error instanceof UserError)) throw error;
        client.print('important', error.message);
        return target.replay.jumpTo(stop.position, 'pause', { title: 'Held', text: error.message });
      } finally {
        isRunning = false;
      }
      await this.reveal(job);
    }
  }

  private async reveal(job: LiveRun): Promise<void> {
    const { target, breakpoints } = this.session;
    job.reveal();
    this.rewinding.tell();
    if (!job.run || job.run === target.recorded) return;
    const isAnother = job.takeovers !== this.takeovers;
    this.takeovers = job.takeovers;
    await (isAnother ? target.open(target.attributes, breakpoints, job.run) : target.replace(job.run));
    breakpoints.rebind();
  }
}
