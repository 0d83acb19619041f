/** The extension's end of the thread that reads a graph file. Nothing here needs VS Code. */
import { Worker } from 'node:worker_threads';
import type { ToPage } from '../../protocol/pages';

export class GraphFile {
  private readonly worker: Worker;
  private readonly pending = new Map<number, { resolve(body: unknown): void; reject(error: Error): void }>();
  private lastId = 0;
  private failure?: Error;

  /** `script` is `dist/graph-file.worker.js`. */
  constructor(script: string, file: string, sourceRoot?: string) {
    this.worker = new Worker(script, { workerData: { file, sourceRoot }, execArgv: [] });
    this.worker.on('message', (message: Exclude<ToPage<never>, { type: 'state' }>) => {
      const waiting = this.pending.get(message.id);
      this.pending.delete(message.id);
      if (message.type === 'reply') waiting?.resolve(message.body);
      else waiting?.reject(new Error(message.message));
    });
    this.worker.on('error', ({ message }) => {
      this.failure = new Error(`${file} cannot be read: ${message}`);
      for (const waiting of this.pending.values()) waiting.reject(this.failure);
    });
  }

  ask(request: unknown): Promise<unknown> {
    if (this.failure) return Promise.reject(this.failure);
    const id = ++this.lastId;
    this.worker.postMessage({ id, request });
    return new Promise((resolve, reject) => this.pending.set(id, { resolve, reject }));
  }

  /** What is still pending is never answered. */
  dispose(): void {
    void this.worker.terminate();
  }
}
