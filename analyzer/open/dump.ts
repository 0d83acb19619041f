/** A dump that its format has opened. */
import type { PackWriters } from '../formats/common/packs';
import type { IndexPlan, Rank, Run } from '../run/run';

export interface OpenDump {
  readonly run: Omit<Run, 'otherDumps'>;
  /** The other runs that share the folder, newest first, by paths that open them. */
  readonly otherRuns?: readonly string[];
  /** Adds the steps up to `last` to the run. False if it has gained a graph or a rank, and must be opened again. */
  reveal(last: number): boolean;
  /** It changes when a step that has been shown gains more. */
  revisionOf?(step: number): number;
  /** The space that a step takes on disk, over all ranks. */
  bytesOf?(step: number): number;
  /** Replaces a step's tensors by their statistics, on disk. */
  summarise?(step: number, writers: PackWriters): Promise<void>;
  /** Stores a finished step's tensors more compactly, on disk. */
  pack?(step: number, writers: PackWriters): Promise<void>;
  /** Its `add` writes one of the rank's steps into the index, and gives false if that was there already. */
  readonly indexer?: (rank: Rank, plan: IndexPlan) => { add(step: number): Promise<boolean> };
}
