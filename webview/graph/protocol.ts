/** Every message between the graph page, the extension and the debug adapter. All of it survives JSON. */
import type { PositionEvent } from '../../debug-adapter/protocol';

/** One run of one graph. Requests name it, so that a reply is right even if the replay has moved on meanwhile. */
export interface RunAddress {
  readonly rank: number;
  readonly step: number;
  /** The position among the step's graph runs, in the order they ran. */
  readonly run: number;
}

export interface RunSummary {
  readonly graph: number;
  readonly label: string;
}

/** The group that holds a whole graph. Every other id comes from the adapter, and holds for all runs of its graph. */
export const ROOT_GROUP = 'root';

/** The ids that lead to an item: the groups around it below the root, outermost first, and then its own. */
export type ItemPath = readonly string[];

/** A node of the graph, or the mark of a value that the graph returns. */
export interface NodeItem {
  readonly kind: 'operator' | 'input' | 'result';
  readonly id: string;
  readonly title: string;
  /** The node whose details the item shows. */
  readonly node: number;
  readonly type?: string;
  /** The cell that consists of this operator alone. */
  readonly cell?: string;
  /** The weights and constant tensors that it reads. They are not items of their own. */
  readonly weights: readonly string[];
}

export interface GroupItem {
  readonly kind: 'group';
  readonly id: string;
  readonly title: string;
  readonly className?: string;
  readonly operators: number;
  /** Whether the group is open when its graph is first shown. */
  readonly startsOpen: boolean;
}

/** The place where one value crosses the border of the group. */
export interface BorderItem {
  readonly kind: 'inlet' | 'outlet';
  readonly id: string;
  readonly value: string;
}

export type Item = NodeItem | GroupItem | BorderItem;

export interface Edge {
  readonly from: string;
  readonly to: string;
  /** Each value once. The ids are those of `BorderItem.value`. */
  readonly values: readonly { readonly id: string; readonly shape?: string }[];
}

/** The direct children of one group. Values that go from one pass to another are edges of the root only. */
export interface GroupContents {
  readonly items: readonly Item[];
  readonly edges: readonly Edge[];
}

/** Lines count from 1, columns count UTF-16 units from 0, and the end is exclusive. */
export interface SourceRange {
  readonly file: string;
  readonly line: number;
  readonly column: number;
  readonly endLine: number;
  readonly endColumn: number;
}

/** A node that the details refer to. It has no path when it is not drawn. */
export interface NodeLink {
  readonly node: number;
  readonly title: string;
  readonly pass: PositionEvent['pass'];
  readonly path?: ItemPath;
}

/** A node's operand or result. `updated` is a weight after the call. */
export interface TensorAddress {
  readonly node: number;
  readonly side: 'input' | 'output' | 'updated';
  readonly index: number;
}

export interface TensorEntry {
  readonly address: TensorAddress;
  readonly label: string;
  /** Such as `float32 (4, 8)`. */
  readonly type?: string;
  /** The producer of an input, or the consumers of an output. */
  readonly links: readonly NodeLink[];
  readonly content:
    | { readonly kind: 'elements' | 'statistics' }
    | { readonly kind: 'literal'; readonly text: string }
    | { readonly kind: 'missing'; readonly reason: string; readonly damaged: boolean };
}

export interface Fact {
  readonly name: string;
  readonly text: string;
}

export interface NodeDetails extends NodeLink {
  readonly name: string;
  readonly location?: SourceRange;
  /** False when the location may be that of another use of the same function or cell. */
  readonly certain: boolean;
  readonly forward?: NodeLink;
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

/** Each request that the adapter answers, with its arguments and its reply. */
export interface Requests {
  reveal: { arguments: SourceRange; reply: void };
  /** The graph runs of the replay's step, the one it stands in, and the paths of those `nodes` that are drawn. */
  locate: {
    arguments: Pick<PositionEvent, 'rank' | 'step' | 'graph' | 'nodes'>;
    reply: {
      readonly at: RunAddress;
      readonly ranks: number;
      readonly runs: readonly RunSummary[];
      readonly paths: readonly ItemPath[];
    };
  };
  group: { arguments: { readonly at: RunAddress; readonly id: string }; reply: GroupContents };
  /** Reads no elements. */
  node: { arguments: { readonly at: RunAddress; readonly node: number }; reply: NodeDetails };
  statistics: {
    arguments: { readonly at: RunAddress; readonly tensor: TensorAddress };
    reply: readonly (Fact & { readonly alarming: boolean })[];
  };
  /** Reads only the elements in the window. A vector is wrapped into rows as wide as the window. */
  values: {
    arguments: { readonly at: RunAddress; readonly tensor: TensorAddress; readonly window: PageWindow };
    reply: ValuePage;
  };
}

export type RequestKind = keyof Requests;
export type RequestArguments<Kind extends RequestKind> = Requests[Kind]['arguments'];
export type Reply<Kind extends RequestKind> = Requests[Kind]['reply'];

export interface PanelRequest<Kind extends RequestKind = RequestKind> {
  readonly kind: Kind;
  readonly arguments: RequestArguments<Kind>;
}

export type ReplayState =
  | { readonly kind: 'none' | 'ended' }
  | { readonly kind: 'stopped'; readonly session: string; readonly position: PositionEvent };
