import type { Host } from '../host';
import type { ReplayState, Requests } from './protocol';

/** What the page keeps through a reload. It holds for one debug session. */
export interface SavedState {
  readonly session: string;
  /** For each graph, the groups that the user has opened or closed. */
  readonly chosen: Record<string, Record<string, boolean>>;
}

export type GraphHost = Host<Requests, ReplayState, SavedState>;
