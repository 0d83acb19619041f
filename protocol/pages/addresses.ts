/** How the graph page and its details pane refer to nodes, tensors and source. */
import type { Pass as RunPass } from '../../analyzer/run/graph';

/** The second forward pass is one that the compiler adds for the backward pass to read. */
export type Pass = RunPass | 'second forward';

/** A node's operand or result. `updated` is a weight after the call. */
export interface TensorAddress {
  readonly node: number;
  readonly side: 'input' | 'output' | 'updated';
  readonly index: number;
}

/** The ids that lead to an item: the groups around it below the root, outermost first, and then its own. */
export type ItemPath = readonly string[];

/** Lines count from 1, and columns count UTF-16 units from 0. */
export interface SourcePoint {
  readonly file: string;
  readonly line: number;
  readonly column: number;
}

/** The end is exclusive. */
export interface SourceRange extends SourcePoint {
  readonly endLine: number;
  readonly endColumn: number;
}

/** A reference to a node. It has no path when the node is not drawn. */
export interface NodeLink {
  readonly node: number;
  readonly title: string;
  readonly pass: Pass;
  readonly path?: ItemPath;
}
