import type { Layout, LayoutEngine, LayoutInput } from './engine';

/** Lays out in a worker, one input at a time. Aborting terminates the worker, and the next input starts another. */
export class WorkerEngine implements LayoutEngine {
  private readonly script: Promise<string>;
  private worker?: Worker;

  constructor(scriptUrl: string) {
    // A webview may not start a worker from the extension's own address, but it may from a blob.
    this.script = fetch(scriptUrl).then(async (response) => URL.createObjectURL(await response.blob()));
  }

  async layout(input: LayoutInput, signal: AbortSignal): Promise<Layout> {
    const script = await this.script;
    signal.throwIfAborted();
    const worker = (this.worker ??= new Worker(script));
    const settled = new AbortController();
    return new Promise<Layout>((resolve, reject) => {
      const fail = (error: Error): void => {
        worker.terminate();
        this.worker = undefined;
        reject(error);
      };
      worker.onmessage = ({ data }: MessageEvent<Layout>) => resolve(data);
      worker.onerror = ({ message }) => fail(new Error(`The graph could not be laid out: ${message}`));
      signal.addEventListener('abort', () => fail(signal.reason as Error), { signal: settled.signal });
      worker.postMessage(input);
    }).finally(() => settled.abort());
  }
}
