/** What the pages of training runs and of Print files ask. All of it survives JSON. */
import type { Table } from '../../analyzer/common/table';
import type { Figure } from '../adapter/tensor';
import type { RequestOf } from '.';

export const TABS = ['Scalars', 'Histograms', 'Images', 'Tensors', 'Landscapes', 'Lineage', 'Dataset'] as const;
export type Tab = (typeof TABS)[number];

/** Such as `lr_0.1 (2)` for a run's second attempt. */
export const attemptName = (name: string, attempt: number): string => (attempt > 0 ? `${name} (${attempt + 1})` : name);

export type ItemKind = 'histogram' | 'image' | 'tensor' | 'landscape';

export interface RunEntry {
  readonly folder: string;
  readonly name: string;
}

export interface Listing {
  readonly summaries: readonly RunEntry[];
  readonly dumps: readonly (RunEntry & { readonly isRecording: boolean })[];
  readonly problems: readonly string[];
}

export interface RunContents {
  readonly folder: string;
  /** Changes when the run's files do. */
  readonly version: string;
  readonly tags: Readonly<Record<ItemKind | 'scalar', readonly string[]>>;
  readonly graphs: number;
  readonly hasPipeline: boolean;
  readonly problems: readonly string[];
}

/** A line as thinned for one view of it. The three lists have one length. */
export interface Curve {
  readonly folder: string;
  /** From 0. A run has several if its files go over the same steps. */
  readonly attempt: number;
  readonly steps: readonly number[];
  readonly values: readonly Figure[];
  readonly smoothed: readonly Figure[];
  /** These describe the whole line. */
  readonly count: number;
  readonly firstStep: number;
  readonly nonFinite?: { readonly count: number; readonly firstStep: number };
  readonly hasNonPositive: boolean;
}

export interface CurveQuery {
  readonly folders: readonly string[];
  readonly tag: string;
  /** The whole of every line, if left out. */
  readonly span?: readonly [number, number];
  readonly columns: number;
  readonly smoothing: number;
}

export interface SeriesAddress {
  readonly folder: string;
  readonly tag: string;
}

export interface CurvePoint extends SeriesAddress {
  readonly step: number;
  readonly value: Figure;
  /** What the curve seems to call the first step. A dump calls it 0. */
  readonly countsFrom: 0 | 1;
}

/** A step of a dump that may be a point's. `evidence` is what the step returns, where the point is a loss. */
export interface DumpStep {
  readonly dump: string;
  readonly step: number;
  readonly evidence: 'same loss' | 'another loss' | 'none';
}

export interface ItemAddress extends SeriesAddress {
  readonly kind: ItemKind;
  /** Among the items of all attempts. The last, if left out. */
  readonly index?: number;
}

/** Where an item stands among those of its tag. */
export interface ItemPlace {
  readonly index: number;
  readonly count: number;
  readonly step: number;
  readonly attempt: number;
}

export interface HistogramData {
  readonly step: number;
  readonly buckets: readonly { readonly left: number; readonly width: number; readonly count: number }[];
  readonly count: number;
  readonly nans: number;
  readonly infinities: number;
  readonly min?: number;
  readonly max?: number;
  readonly sum?: number;
  /** A NaN or Inf among the values left it without buckets, and without counts. */
  readonly isSpoiled?: boolean;
}

type Coordinates = Readonly<Record<'x' | 'y' | 'z', readonly Figure[]>>;

export interface LandscapeData {
  readonly decomposition?: string;
  readonly unit?: string;
  /** `z` has a row for each `y`. */
  readonly surface: Coordinates;
  readonly path: Coordinates;
  readonly intervals: readonly number[];
  readonly convergence: Coordinates;
}

export interface TensorData {
  /** Such as `float32 (2, 3)`. */
  readonly type: string;
  readonly preview: string;
  readonly note?: string;
}

export type ItemData =
  | { readonly kind: 'histogram'; readonly histogram: HistogramData }
  | { readonly kind: 'image'; readonly base64: string }
  | { readonly kind: 'tensor'; readonly tensor: TensorData }
  | { readonly kind: 'landscape'; readonly landscape: LandscapeData };

/** A stage of two pipelines laid over each other. `first` and `second` are those that only one of them has. */
export interface Stage {
  readonly type: string;
  readonly status: 'same' | 'changed' | 'first' | 'second';
  readonly settings: readonly { readonly name: string; readonly first?: string; readonly second?: string }[];
  readonly sources: readonly Stage[];
}

export type PrintEntry = { readonly index: number } & (
  { readonly text: string } | { readonly tensor: TensorData } | { readonly problem: string }
);

/** Something to copy out of a file, for a viewer that opens only whole files. */
export type Extract =
  | (ItemAddress & { readonly kind: 'tensor' })
  | { readonly kind: 'graph'; readonly folder: string; readonly index: number }
  | { readonly kind: 'printed'; readonly file: string; readonly index: number };

/** What the reading process answers for a page. */
export interface DataRequests {
  /** `also` are runs to list even if the search does not reach them. */
  list: {
    arguments: { readonly roots: readonly string[]; readonly also?: readonly string[]; readonly afresh?: boolean };
    reply: Listing;
  };
  /** Reads what the runs have gained. The other requests answer from what this has read. */
  update: { arguments: { readonly folders: readonly string[] }; reply: readonly RunContents[] };
  table: {
    arguments: { readonly runs: readonly RunEntry[] };
    reply: { readonly table: Table; readonly problems: readonly string[] };
  };
  curves: { arguments: CurveQuery; reply: readonly Curve[] };
  /** At most `most` of a tag's histograms, spread over its steps, each with its index. */
  histograms: {
    arguments: SeriesAddress & { readonly most: number };
    reply: readonly (HistogramData & { readonly index: number })[];
  };
  item: { arguments: ItemAddress; reply: ItemPlace & { readonly data?: ItemData; readonly error?: string } };
  /** Without `second`, the pipeline is laid over itself. */
  pipeline: { arguments: { readonly first: string; readonly second?: string }; reply: Stage };
  prints: {
    arguments: { readonly file: string; readonly from: number; readonly count: number };
    reply: { readonly total: number; readonly entries: readonly PrintEntry[]; readonly stop?: string };
  };
}

/** What it answers for the extension alone. */
export interface WorkerRequests extends DataRequests {
  /** Gives the file that it wrote, under `scratch`. */
  extract: { arguments: { readonly what: Extract; readonly scratch: string }; reply: string };
  /** Of the dumps nearest to a run within `roots`, those that hold the point's step. `nearby` counts them all. */
  dumpsWith: {
    arguments: { readonly point: CurvePoint; readonly roots: readonly string[] };
    reply: { readonly matches: readonly DumpStep[]; readonly nearby: number };
  };
}

export interface PageRequests extends DataRequests {
  open: { arguments: Extract; reply: unknown };
  /** The reply says what came of it. */
  replay: { arguments: CurvePoint; reply: string };
}

export type WorkerRequest = RequestOf<WorkerRequests>;
export type PageRequest = RequestOf<PageRequests>;

/** What to show. A page follows each `id` once, and then leaves the choice to the user. */
export interface Focus {
  readonly id: string;
  /** The runs to select. With none, the first few are. */
  readonly folders: readonly string[];
  readonly tab?: Tab;
}

/** It is sent again every few seconds, as the cue to look for more data. */
export interface RunsState {
  readonly roots: readonly string[];
  readonly focus: Focus;
}

export interface PrintsState {
  readonly file: string;
}
