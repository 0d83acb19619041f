/** Every message between the graph page, the extension and the debug adapter. All of it survives JSON. */
import type { PositionEvent } from '../adapter';
import type { TensorAddress, SourcePoint, SourceRange, NodeLink } from './addresses';
import type { Fact, NodeDetails, PageWindow, ValuePage } from './details';
import type { RequestOf } from '.';

/** One run of one graph. Requests name it, so that a reply is right even if the replay has moved on meanwhile. */
export interface RunAddress {
  readonly rank: number;
  readonly step: number;
  /** The position among the step's graph runs, in the order they ran, or among a file's graphs. */
  readonly run: number;
}

/** The choices that change a graph's tree of groups, and so its ids. */
export interface OutlineOptions {
  readonly bookkeeping?: boolean;
  /** Leaves repeated blocks side by side. */
  readonly unfolded?: boolean;
}

export type ViewAddress = RunAddress & OutlineOptions;

export interface RunSummary {
  readonly graph: number;
  readonly label: string;
}

/** The group that holds a whole graph. Every other id comes from its outline, and holds for all runs of the graph. */
export const ROOT_GROUP = 'root';

/** The `BorderItem.value` that stands for all values, where too many cross a border to draw each. */
export const ALL_VALUES = '*';

/** A node of the graph, or the mark of what the graph returns. */
export interface NodeItem {
  readonly kind: 'operator' | 'bookkeeping' | 'input' | 'result';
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
  /** How many blocks of one kind it holds, if it holds nothing else. */
  readonly repeats?: number;
  /** Set on the group that holds a whole pass. */
  readonly isPass?: boolean;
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
  /** Each value once, with an id of the form `node:slot`. A long list is cut short. */
  readonly values: readonly { readonly id: string; readonly shape?: string }[];
  /** How many values were cut from the list. */
  readonly omitted?: number;
}

/** The direct children of one group. Values that go from one pass to another are edges of the root only. */
export interface GroupContents {
  readonly items: readonly Item[];
  readonly edges: readonly Edge[];
}

export interface Matches {
  readonly total: number;
  /** The first few, each with its cells and line. */
  readonly first: readonly (NodeLink & { readonly place: string })[];
}

export type Measure = 'nonFinite' | 'magnitude' | 'zeros' | 'gradient' | 'error';

/** What a measure found in an operator, or in the operators of a group. */
export interface Shade {
  /** The largest value among the operators. */
  readonly value?: number;
  /** True when `value` is that of a weight's gradient, because the output's is not in the dump. */
  readonly ofWeight?: boolean;
  /** True when `nan` includes operators of which the dump says only that they hold NaN or Inf. */
  readonly isVague?: boolean;
  /** These count operators. `unread` ones have no value in the dump, or not this statistic. */
  readonly nan: number;
  readonly inf: number;
  readonly unread: number;
  readonly read: number;
}

/** A request with its arguments and its reply. */
interface About<Arguments, Reply> {
  arguments: { readonly at: ViewAddress } & Readonly<Arguments>;
  reply: Reply;
}

/** What is asked about a graph's structure, whether it comes from a dump or from a file. */
export interface OutlineRequests {
  group: About<{ id: string }, GroupContents>;
  /** The nodes within `depth` edges of a node, without groups. `complete` is false if there were too many. */
  neighbourhood: About<{ node: number; depth: number }, GroupContents & { readonly complete: boolean }>;
  links: About<{ nodes: readonly number[] }, readonly NodeLink[]>;
  /** Reads no elements. */
  node: About<{ node: number }, NodeDetails>;
  search: About<{ query: string }, Matches>;
  /** The operators of the innermost expression at the point, or else those of its line and of the calls on it. */
  cursor: About<{ point: SourcePoint }, readonly NodeLink[]>;
}

export interface DataRequests extends OutlineRequests {
  /** The graph runs of a step, and the one that the replay stands in. */
  locate: {
    arguments: Pick<PositionEvent, 'rank' | 'step' | 'graph'>;
    reply: { readonly at: RunAddress; readonly ranks: number; readonly runs: readonly RunSummary[] };
  };
  statistics: About<{ tensor: TensorAddress }, readonly (Fact & { readonly alarming: boolean })[]>;
  /** Reads only the elements in the window. A vector is wrapped into rows as wide as the window. */
  values: About<{ tensor: TensorAddress; window: PageWindow }, ValuePage>;
  /** By item id. An item to which the measure does not apply is left out. */
  shades: About<{ measure: Measure; ids: readonly string[] }, Readonly<Record<string, Shade>>>;
}

/** What only the editor can do. */
export interface EditorRequests {
  reveal: { arguments: SourceRange; reply: void };
  copy: { arguments: { readonly text: string }; reply: void };
  saveSvg: { arguments: { readonly text: string }; reply: void };
  tensor: About<{ action: 'open' | 'plot' | 'select'; tensor: TensorAddress; title: string }, void>;
  debug: About<{ action: 'run' | 'watch' | 'trace'; graph: number; node: number; name: string }, void>;
}

export type Requests = DataRequests & EditorRequests;
export type GraphRequest = RequestOf<Requests>;
export type RequestArguments<Kind extends keyof Requests> = Requests[Kind]['arguments'];
export type Reply<Kind extends keyof Requests> = Requests[Kind]['reply'];

export type ReplayState =
  | { readonly kind: 'none' | 'ended' }
  /** `stop` counts the stops, since the values can change while the position stays, as they do in a what-if run. */
  | { readonly kind: 'stopped'; readonly session: string; readonly stop: number; readonly position: PositionEvent };

/** Graphs with no dump. `session` changes whenever their file does. */
export interface FileState {
  readonly kind: 'file';
  readonly session: string;
}

/** One operator of an origin trace. */
export type TraceStop = Pick<PositionEvent, 'rank' | 'step' | 'graph'> & { readonly node: number };

export interface GraphState {
  readonly subject: ReplayState | FileState;
  /** Where the user last put the editor's cursor. */
  readonly cursor?: SourcePoint;
  /** The last origin trace, origin first. Its `id` tells it from an equal one that the user has hidden. */
  readonly trace?: { readonly id: number; readonly stops: readonly TraceStop[] };
}
