import type { TensorAddress } from '../../protocol/pages/addresses';
import type { GraphNode } from '../run/graph';
import type { Placement } from '../source/program';
import type { Reading } from '../tensor/types';
import type { Outline } from './outline';

/** A graph on show, with what is known about it. */
export interface Subject {
  readonly outline: Outline;
  place(node: GraphNode): Omit<Placement, 'groups'>;
  /** The operators that run inside the calls on a line. */
  calledFrom(file: string, line: number): readonly GraphNode[];
  /** Absent for a graph that was opened without a dump. */
  readonly read?: (address: TensorAddress) => Reading;
}
