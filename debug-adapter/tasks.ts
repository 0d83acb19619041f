/** Slow work that the user typed: one piece at a time, with progress, and cancellable. */
import type { Client } from './client';
import { Cancelled } from './errors';

const PROGRESS_MS = 200;

export interface Task {
  readonly signal: AbortSignal;
  readonly onProgress: (fraction: number) => void;
}

export class Tasks {
  private queue: Promise<unknown> = Promise.resolve();
  private running?: { readonly progressId: string; readonly controller: AbortController };
  private count = 0;

  constructor(private readonly client: Client) {}

  /** `request` aborts when the request that asked for the work is cancelled. */
  run<T>(title: string, request: AbortSignal, work: (task: Task) => Promise<T>): Promise<T> {
    const result = this.queue.then(() => this.perform(title, request, work));
    this.queue = result.catch(() => undefined);
    return result;
  }

  cancel(progressId?: string): void {
    if (progressId === this.running?.progressId) this.running?.controller.abort();
  }

  private async perform<T>(title: string, request: AbortSignal, work: (task: Task) => Promise<T>): Promise<T> {
    if (request.aborted) throw new Cancelled();
    const [progressId, controller] = [`task ${++this.count}`, new AbortController()];
    this.running = { progressId, controller };
    request.addEventListener('abort', () => controller.abort());
    const { signal } = controller;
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
      throw signal.aborted ? new Cancelled() : error;
    } finally {
      this.client.emit('progressEnd', { progressId });
    }
  }
}
