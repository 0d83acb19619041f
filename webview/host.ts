/** A page's side of the message bridge to the extension. */
import type { FromPage, RequestTable, ToPage } from '../protocol/pages';

declare function acquireVsCodeApi(): {
  postMessage(message: FromPage): void;
  getState(): unknown;
  setState(state: unknown): void;
};

/** `Requests` is what the page may ask, `State` what the extension tells it, and `Saved` what outlives a reload. */
export class Host<Requests extends RequestTable<Requests>, State, Saved> {
  private readonly api = acquireVsCodeApi();
  private readonly pending = new Map<number, { resolve(body: unknown): void; reject(error: Error): void }>();
  // Starting at random keeps a late reply to the page before a reload from matching a request of this one.
  private nextId = Math.floor(Math.random() * 2 ** 40);

  /** Starts listening, and asks the extension for the state. The same state may arrive more than once. */
  connect(onState: (state: State) => void): void {
    window.addEventListener('message', ({ data }: MessageEvent<ToPage<State>>) => {
      if (data.type === 'state') return onState(data.state);
      const waiting = this.pending.get(data.id);
      this.pending.delete(data.id);
      if (data.type === 'reply') waiting?.resolve(data.body);
      else waiting?.reject(new Error(data.message));
    });
    this.api.postMessage({ type: 'ready' });
  }

  /** Rejects with the message of whatever refused the request. */
  request<Kind extends keyof Requests & string>(
    kind: Kind,
    args: Requests[Kind]['arguments'],
  ): Promise<Requests[Kind]['reply']> {
    const id = this.nextId++;
    return new Promise((resolve, reject) => {
      this.pending.set(id, { resolve, reject });
      this.api.postMessage({ type: 'request', id, request: { kind, arguments: args } });
    });
  }

  restore(): Saved | undefined {
    return (this.api.getState() ?? undefined) as Saved | undefined;
  }

  save(state: Saved): void {
    this.api.setState(state);
  }
}

export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));
