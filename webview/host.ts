/** The page's side of the message bridge to the extension. */
import type {
  FromWebview,
  ReplayState,
  Reply,
  RequestArguments,
  RequestKind,
  SourceRange,
  ToWebview,
} from './protocol';

/** What the page keeps through a reload. It holds for one debug session. */
export interface SavedState {
  readonly session: string;
  /** For each graph, the groups that the user has opened or closed. */
  readonly chosen: Record<string, Record<string, boolean>>;
}

declare function acquireVsCodeApi(): {
  postMessage(message: FromWebview): void;
  getState(): SavedState | undefined;
  setState(state: SavedState): void;
};

export class Host {
  private readonly api = acquireVsCodeApi();
  private readonly pending = new Map<number, { resolve(body: unknown): void; reject(error: Error): void }>();
  // Starting at random keeps a late reply to the page before a reload from matching a request of this one.
  private nextId = Math.floor(Math.random() * 2 ** 40);

  /** Starts listening, and asks the extension for the replay's state. */
  connect(onState: (state: ReplayState) => void): void {
    window.addEventListener('message', ({ data }: MessageEvent<ToWebview>) => {
      if (data.type === 'state') return onState(data.state);
      const waiting = this.pending.get(data.id);
      this.pending.delete(data.id);
      if (data.type === 'reply') waiting?.resolve(data.body);
      else waiting?.reject(new Error(data.message));
    });
    this.api.postMessage({ type: 'ready' });
  }

  /** Rejects with the adapter's own message when the request fails. */
  request<Kind extends RequestKind>(kind: Kind, args: RequestArguments<Kind>): Promise<Reply<Kind>> {
    const id = this.nextId++;
    return new Promise((resolve, reject) => {
      this.pending.set(id, { resolve, reject });
      this.api.postMessage({ type: 'request', id, request: { kind, arguments: args } });
    });
  }

  reveal(location: SourceRange): void {
    this.api.postMessage({ type: 'reveal', location });
  }

  restore(session: string): SavedState {
    const saved = this.api.getState();
    return saved?.session === session ? saved : { session, chosen: {} };
  }

  save(state: SavedState): void {
    this.api.setState(state);
  }
}

export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));
