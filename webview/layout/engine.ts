/** What the drawing asks of a layout engine. The engine sees the children of one group, as boxes and arrows. */

export interface LayoutNode {
  readonly width: number;
  readonly height: number;
  /** The distance from the left side to the point that lines up with the node's neighbours. By default, the middle. */
  readonly axis?: number;
  /** The room that edges and their labels need below the node. */
  readonly clearance: number;
  /** Puts the node in a row of its own kind, above or below all others. */
  readonly pin?: 'top' | 'bottom';
}

/** Positions in `LayoutInput.nodes`. No pair occurs twice. Cycles are allowed. */
export interface LayoutEdge {
  readonly from: number;
  readonly to: number;
}

export interface LayoutInput {
  readonly nodes: readonly LayoutNode[];
  readonly edges: readonly LayoutEdge[];
}

/** A place in a row: the axis of a node, or a passing edge, and the extent of the whole row. */
export interface Lane {
  readonly x: number;
  readonly top: number;
  readonly bottom: number;
}

export interface Layout {
  readonly width: number;
  readonly height: number;
  readonly nodes: readonly Lane[];
  /** For each edge, its lanes through the rows between its ends. Null for an edge that is too long or runs upwards. */
  readonly routes: readonly (readonly Lane[] | null)[];
}

export interface LayoutEngine {
  /** Aborting stops the work at once, and rejects with the signal's reason. */
  layout(input: LayoutInput, signal: AbortSignal): Promise<Layout>;
}
