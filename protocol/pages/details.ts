/** What the details pane is told about a node. */
import type { NodeLink, SourceRange, TensorAddress } from './addresses';

export interface TensorEntry {
  readonly address: TensorAddress;
  /** Its id on the edges that carry it. */
  readonly value: string;
  readonly label: string;
  /** Such as `float32 (4, 8)`. */
  readonly type?: string;
  /** The producer of an input, or the consumers of an output. */
  readonly links: readonly NodeLink[];
  /** `none` is for a graph that was opened without a dump, and for what a bookkeeping node passes on. */
  readonly content:
    | { readonly kind: 'elements' | 'statistics' }
    | { readonly kind: 'none' }
    | { readonly kind: 'literal'; readonly text: string }
    | { readonly kind: 'missing'; readonly reason: string; readonly damaged: boolean };
}

export interface Fact {
  readonly name: string;
  readonly text: string;
}

export interface NodeDetails extends NodeLink {
  readonly name: string;
  readonly isOperator: boolean;
  readonly location?: SourceRange;
  /** False when the location may be that of another use of the same function or cell. */
  readonly certain: boolean;
  /** The operator that this one differentiates, and those that differentiate this one. */
  readonly forward?: NodeLink;
  readonly backward: readonly NodeLink[];
  readonly attributes: readonly Fact[];
  readonly inputs: readonly TensorEntry[];
  readonly outputs: readonly TensorEntry[];
}

/** A window on a tensor seen as a table: the last axis runs across, and the others run down. */
export interface PageWindow {
  readonly row: number;
  readonly column: number;
  readonly rows: number;
  readonly columns: number;
}

export interface ValuePage {
  readonly totalRows: number;
  readonly totalColumns: number;
  readonly columnLabels: readonly string[];
  readonly rows: readonly {
    readonly label: string;
    readonly cells: readonly { readonly text: string; readonly finite: boolean }[];
  }[];
}
