/** Steers a job that trains without a dump while nothing needs one, and says what its second runs have shown. */
import { differenceOf, symptomText } from '../../analyzer/open';
import type { LiveRun } from '../../analyzer/record';
import type { Explanation } from '../../analyzer/replay/rules/stop-rule';
import type { WantedSteps } from '../../analyzer/replay/rules/wanted-steps';
import type { Rewind } from '../../analyzer/run/run';
import type { Requested } from '../breakpoints';
import { explain } from '../errors';
import type { OnDemand } from '../execution';
import type { SessionParts } from '../feature';
import { wantedSteps } from './wanted';

export class Rewinding implements OnDemand {
  /** A stop that is due at the end of the newest step. */
  stop?: { readonly reason: string; readonly explanation?: Explanation };
  private job?: LiveRun;
  private requested: readonly Requested[] = [];
  private wanted?: Promise<WantedSteps>;
  private isStepping = false;
  private told?: Rewind;

  /** `reveal` shows what the job has recorded since it was last held. */
  constructor(
    private readonly session: Pick<SessionParts, 'client' | 'target' | 'breakpoints' | 'execution'>,
    private readonly reveal: (job: LiveRun) => Promise<void>,
  ) {
    session.execution.onDemand = this;
    session.breakpoints.onChange = (requested) => {
      this.requested = requested;
      this.wanted = undefined;
      this.prepare(this.isStepping).catch((error: unknown) => session.client.print('stderr', explain(error)));
    };
  }

  follow(job: LiveRun | undefined): void {
    this.job = job;
    this.stop = this.told = undefined;
  }

  /** Call it before the job runs on. A step by lines needs the very next step. */
  async prepare(isStepping: boolean): Promise<void> {
    this.isStepping = isStepping;
    if (!this.job?.orders) return;
    const pending = (this.wanted ??= wantedSteps(this.requested, this.session.target));
    const wanted = await pending;
    if (pending !== this.wanted) return this.prepare(this.isStepping);
    this.job?.orders?.want(this.isStepping ? { steps: 'all' } : wanted);
  }

  /** Has a running job held. True if it must first go back for its last steps. */
  pause(): boolean {
    const { job } = this;
    if (!job?.orders || job.orders.wantsAll) return false;
    job.orders.pause();
    if (job.rewind)
      this.session.client.print('console', 'Pausing at the end of this step, and recording the last ones.');
    return job.rewind !== undefined;
  }

  kept(): readonly number[] {
    return this.job?.ended === false ? (this.job.orders?.kept ?? []) : [];
  }

  mayHave(step: number): boolean {
    return this.kept().includes(step) || (this.job?.rewind !== undefined && this.job.isRunning === true);
  }

  async record(step: number): Promise<void> {
    const { job } = this;
    if (!job) return;
    if (job.isRunning) await job.wait().then(() => this.reveal(job));
    if (!this.kept().includes(step)) return;
    job.orders?.ask(step);
    await job.wait();
    await this.reveal(job);
  }

  /** Call it after the job has revealed its steps. */
  tell(): void {
    const { client, breakpoints, target } = this.session;
    const { job, told } = this;
    const rewind = (this.told = job?.rewind);
    if (!rewind) return;
    const differing = rewind.differing.slice(told?.differing.length);
    for (const text of differenceOf({ ...rewind, differing })) {
      client.print(told?.differing.length ? 'console' : 'important', `Note that ${text}.`);
    }
    const symptom = rewind.unexplained.at(-1);
    if (!symptom || symptom === told?.unexplained.at(-1)) return;
    const text = `${symptomText(symptom, (steps) => `"steps": "${steps}" to the launch`).replace(/^s/, 'S')}.`;
    const isWatched = target.isOpen ? breakpoints.rules().length > 0 : this.requested.length > 0;
    client.print('important', text);
    if (isWatched) this.stop = { reason: 'exception', explanation: { title: 'Not recorded', text } };
  }
}
