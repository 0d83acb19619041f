/** Replays a run while it is being written. The job goes on only when the replay needs its next step. */
import { once } from 'node:events';
import { setTimeout } from 'node:timers/promises';
import type { DebugProtocol } from '@vscode/debugprotocol';
import { UserError } from '../../analyzer/common/errors';
import type { LiveRun } from '../../analyzer/record';
import type { Stop } from '../../analyzer/replay/replay';
import type { Run } from '../../analyzer/run/run';
import { explain } from '../errors';
import { PAUSED } from '../execution';
import type { SessionParts } from '../feature';
import type { LaunchAttributes } from '../../protocol/adapter';
import { startLiveRun } from './start';

/** How long Pause waits for the step that is running, before it settles for the one before. */
const PAUSE_PATIENCE_MS = 3000;

/** Clients offer Pause only for a thread. */
export const STARTING_THREADS: DebugProtocol.Thread[] = [{ id: 1, name: 'Waiting for the first step' }];

export class Live {
  private job?: LiveRun;
  private stopAtFirstStep = false;

  /** `show` opens the run once it has a step. */
  constructor(
    private readonly session: Pick<SessionParts, 'client' | 'target' | 'breakpoints' | 'execution'>,
    private readonly show: (attributes: LaunchAttributes, run: Run) => Promise<void>,
  ) {
    session.execution.forward = (go, signal) => this.forward(go, signal);
  }

  /** Whether a job runs that has no step to show yet. */
  get isStarting(): boolean {
    return this.job !== undefined && !this.session.target.isOpen;
  }

  /** Resolves once the job runs, which is long before its first step. */
  async open(attributes: LaunchAttributes): Promise<void> {
    const { client, target } = this.session;
    target.close();
    const job = (this.job = await startLiveRun(attributes, client));
    this.stopAtFirstStep = false;
    this.begin(job, attributes).catch(async (error: unknown) => {
      client.print('important', explain(error));
      await job.close();
      client.emit('terminated', undefined);
    });
  }

  pauseAtFirstStep(): void {
    this.stopAtFirstStep = true;
    this.session.client.print('console', 'Pausing as soon as the first step is recorded.');
  }

  async close(): Promise<void> {
    const { job } = this;
    this.job = undefined;
    await job?.close();
  }

  private async begin(job: LiveRun, attributes: LaunchAttributes): Promise<void> {
    while (!job.ended && (!job.run || attributes.noDebug)) {
      await job.wait();
      if (job !== this.job) return;
      job.reveal();
    }
    if (!job.run || attributes.noDebug) return this.session.client.emit('terminated', undefined);
    await this.show(this.stopAtFirstStep ? { ...attributes, stopOnEntry: true } : attributes, job.run);
  }

  /** Repeats a move that has reached the newest step, as further steps arrive. */
  private async forward(go: () => Stop | Promise<Stop>, signal: AbortSignal): Promise<Stop> {
    const { job } = this;
    const { client, target } = this.session;
    const impatient = once(signal, 'abort').then(async () => {
      if (signal.reason === PAUSED && job?.canHold) await setTimeout(PAUSE_PATIENCE_MS, undefined, { ref: false });
    });
    for (let isNewStep = false; ; isNewStep = true) {
      let stop = await go();
      // The script is already held at the end of the step that just came, so a pause goes on to there.
      if (isNewStep && stop.reason === 'pause' && signal.reason === PAUSED) stop = await go();
      if (stop.reason !== 'end' || !job || job.ended) return stop;
      try {
        const arrived = !signal.aborted && (await Promise.race([job.wait().then(() => true), impatient]));
        if (!arrived) return target.replay.jumpTo(stop.position, 'pause');
      } catch (error) {
        if (!(error instanceof UserError)) throw error;
        client.print('important', error.message);
        return target.replay.jumpTo(stop.position, 'pause', { title: 'Held', text: error.message });
      }
      await this.reveal(job);
    }
  }

  private async reveal(job: LiveRun): Promise<void> {
    const { target, breakpoints } = this.session;
    job.reveal();
    if (!job.run || job.run === target.recorded) return;
    await target.replace(job.run);
    breakpoints.rebind();
  }
}
