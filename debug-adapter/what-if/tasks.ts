/** Slow work that the user typed: one piece at a time, with progress, and cancellable. */
import { UserError } from '../../analyzer/errors';
import type { Client } from '../client';

export const TASK_PROGRESS_ID = 'graphstep/task';
const PROGRESS_MS = 200;

export interface Task {
  readonly signal: AbortSignal;
  readonly onProgress: (fraction: number) => void;
}

export class Tasks {
  private queue: Promise<unknown> = Promise.resolve();
  private running?: AbortController;

  constructor(private readonly client: Client) {}

  run<T>(title: string, work: (task: Task) => Promise<T>): Promise<T> {
    const result = this.queue.then(() => this.perform(title, work));
    this.queue = result.catch(() => undefined);
    return result;
  }

  cancel(): void {
    this.running?.abort();
  }

  private async perform<T>(title: string, work: (task: Task) => Promise<T>): Promise<T> {
    const { signal } = (this.running = new AbortController());
    const progressId = TASK_PROGRESS_ID;
    let last = performance.now();
    const onProgress = (fraction: number) => {
      if (performance.now() - last < PROGRESS_MS) return;
      last = performance.now();
      this.client.emit('progressUpdate', { progressId, percentage: Math.round(100 * fraction) });
    };
    this.client.emit('progressStart', { progressId, title, cancellable: true });
    try {
      return await work({ signal, onProgress });
    } catch (error) {
      throw signal.aborted ? new UserError('Cancelled.') : error;
    } finally {
      this.client.emit('progressEnd', { progressId });
    }
  }
}
