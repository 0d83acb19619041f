/** The extension's end of the process that reads elements. Nothing here needs VS Code. */
import { type ChildProcess, fork } from 'node:child_process';
import type { FromReader, ReaderRequest, ReaderRequests, ToReader } from '../../protocol/pages/tensor';

/** Starts on first use, and again after a crash. */
export class Reader<Request = ReaderRequest> {
  private child?: ChildProcess;
  private readonly pending = new Map<number, { resolve(body: unknown): void; reject(error: Error): void }>();
  private lastId = 0;

  constructor(
    private readonly script: string,
    private readonly what = 'tensors',
  ) {}

  ask(request: Request, signal?: AbortSignal): Promise<unknown> {
    const child = (this.child ??= this.start());
    const id = ++this.lastId;
    // A message that cannot be sent means that the process is going, and its exit fails what is pending.
    const send = (message: ToReader<Request>) => child.send(message, () => undefined);
    signal?.addEventListener('abort', () => this.pending.has(id) && send({ cancel: id }));
    return new Promise((resolve, reject) => {
      this.pending.set(id, { resolve, reject });
      send({ id, request });
    });
  }

  dispose(): void {
    if (this.child?.connected) this.child.disconnect();
  }

  private start(): ChildProcess {
    // The editor's own runtime runs it, so users need no Node.
    const env = { ...process.env, ELECTRON_RUN_AS_NODE: '1' };
    const child = fork(this.script, { env, execArgv: [], stdio: ['ignore', 'ignore', 'ignore', 'ipc'] });
    child.on('message', ({ id, body, error }: FromReader) => {
      const waiting = this.pending.get(id);
      this.pending.delete(id);
      if (error === undefined) waiting?.resolve(body);
      else waiting?.reject(new Error(error));
    });
    const fail = (cause: string): void => {
      if (this.child !== child) return;
      this.child = undefined;
      for (const waiting of this.pending.values())
        waiting.reject(new Error(`The process that reads ${this.what} ${cause}.`));
      this.pending.clear();
    };
    child.on('error', (error) => fail(`could not start: ${error.message}`));
    child.on('exit', (code, signal) => fail(`ended with ${signal ?? `code ${code}`}`));
    return child;
  }
}

/** One page's requests. Each cancels the last of its kind, whose reply the page no longer wants. */
export class Lanes {
  private readonly running = new Map<string, AbortController>();

  constructor(readonly reader: Reader) {}

  ask(request: ReaderRequest): Promise<unknown> {
    const controller = new AbortController();
    this.cancel([request.kind]);
    this.running.set(request.kind, controller);
    return this.reader.ask(request, controller.signal);
  }

  cancel(kinds: readonly (keyof ReaderRequests)[]): void {
    for (const kind of kinds) this.running.get(kind)?.abort();
  }

  dispose(): void {
    for (const controller of this.running.values()) controller.abort();
  }
}
