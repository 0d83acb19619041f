import type { Host } from '../host';
import type { GraphState, Measure, OutlineOptions, Requests } from '../../protocol/pages/graph';

/** How the user has arranged one graph. */
export interface Arrangement {
  /** The groups that the user has opened or closed. */
  chosen: Record<string, boolean>;
  /** The groups in which everything else is open. */
  unpacked: string[];
  /** The path of the one group that is shown, or nothing for the whole graph. */
  only: readonly string[];
}

/** What the page keeps through a reload. */
export interface SavedState {
  options: OutlineOptions;
  measure?: Measure;
  hidesMinimap?: boolean;
  /** The debug session or file that the arrangements belong to. */
  session: string;
  /** The stop that was last shown. */
  stop?: number;
  arrangements: Record<string, Arrangement>;
}

export type GraphHost = Host<Requests, GraphState, SavedState>;

/** Shows the error if the work fails. */
export type Attempt = (work: Promise<unknown>) => void;
