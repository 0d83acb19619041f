/** Every message between the tensor viewer, the extension and the process that reads elements. All of it survives JSON. */
import type { Content, Figure, Found, StepAddress, Source, Subject } from '../adapter/tensor';
import type { RequestOf } from '.';

/** The indices `first`, `first + step` and so on of one axis. */
export interface Range {
  readonly first: number;
  readonly step: number;
  readonly size: number;
}

/** What a slice leaves of one axis. An integer index drops the axis, and leaves a range of one. */
export interface SliceAxis extends Range {
  readonly dropped: boolean;
}

export interface Tolerance {
  readonly rtol: number;
  readonly atol: number;
}

/** A box of elements, with a range for each axis of the source. With `against`, it stands for the difference. */
export interface Region {
  readonly source: Source;
  readonly ranges: readonly Range[];
  readonly against?: Tolerance & { readonly source: Source };
}

/** A position in a region, counted from 0 in each range. */
export type Index = readonly number[];

/** A region's elements in C order, as exact text. */
export interface Cells {
  readonly texts: readonly string[];
  /** The two sides of a difference, and whether they lie beyond the tolerance. */
  readonly sides?: { readonly own: string[]; readonly other: string[]; readonly far: boolean[] };
}

export interface Extreme {
  readonly value: number;
  readonly text: string;
  readonly at: Index;
}

/** Complex elements are measured by their magnitude. */
export interface Summary {
  readonly count: number;
  readonly nans: number;
  readonly infinities: number;
  readonly zeros: number;
  /** How many elements of a difference lie beyond the tolerance. */
  readonly far?: number;
  /** Of the finite elements, if there are any. `smallest` is the least magnitude above zero. */
  readonly finite?: {
    readonly min: Extreme;
    readonly max: Extreme;
    readonly mean: Figure;
    readonly std: Figure;
    readonly smallest?: number;
  };
}

/** A region shrunk to fit the screen. A difference within the tolerance counts as zero. */
export interface Picture {
  readonly shape: readonly number[];
  /** How many elements along each axis one value stands for. */
  readonly factors: readonly number[];
  /** In C order. Each is the worst of its block (NaN, then the largest magnitude), or with `sampled` the first. */
  readonly values: readonly Figure[];
  readonly sampled: boolean;
}

export type Sought = 'nan' | 'inf' | 'far';

/** A region as an array of its own: `axes` are the ones that it keeps, in order. The others have one element. */
export interface Excerpt {
  readonly region: Region;
  readonly axes: readonly number[];
}

/** What the reading process answers. */
export interface ReaderRequests {
  /** Reads the header of a `.npy` file. */
  file: { arguments: { readonly file: string }; reply: Content };
  slice: { arguments: { readonly shape: readonly number[]; readonly text: string }; reply: readonly SliceAxis[] };
  cells: { arguments: { readonly region: Region }; reply: Cells };
  /** The same for the element under the cursor. Each kind of request cancels the last of its kind from the page. */
  cell: ReaderRequests['cells'];
  picture: {
    arguments: { readonly region: Region; readonly limits: readonly number[]; readonly sample: boolean };
    reply: Picture;
  };
  summary: { arguments: { readonly region: Region }; reply: Summary };
  /** Counts as NumPy does: a bin holds its lower edge, and the last also its upper. */
  histogram: {
    arguments: { readonly region: Region; readonly edges: readonly number[]; readonly absolute: boolean };
    reply: readonly number[];
  };
  /** The first match from `from` on in the file's order, going round at the end. `skip` passes over `from` itself. */
  find: {
    arguments: { readonly region: Region; readonly sought: Sought; readonly from: Index; readonly skip: boolean };
    reply: { readonly at?: Index };
  };
  /** Tab-separated rows. */
  text: { arguments: Excerpt; reply: string };
  /** The name's ending chooses between `.npy` and CSV. */
  write: { arguments: Excerpt & { readonly file: string }; reply: null };
}

export type ReaderRequest = RequestOf<ReaderRequests>;

/** What the page may ask. */
export interface ViewerRequests extends Omit<ReaderRequests, 'text' | 'write'> {
  /** Asks for a `.npy` file to compare with. The reply has none if the user declined. */
  choose: { arguments: null; reply: { readonly file?: string } };
  /** The content of the tab's subject. Unless the subject carries it, this needs a running replay. */
  locate: { arguments: StepAddress & { readonly earlier?: boolean; readonly baseline?: boolean }; reply: Found };
  copy: { arguments: Excerpt; reply: null };
  /** Asks for a name. The reply is the file that was written, unless the user declined. */
  save: { arguments: Excerpt; reply: { readonly file?: string } };
  /** Ends the page's running requests of these kinds. */
  cancel: { arguments: readonly (keyof ReaderRequests)[]; reply: null };
}

export type ViewerState =
  /** `version` grows when the file changes. */
  | { readonly kind: 'file'; readonly title: string; readonly file: string; readonly version: number }
  /** `version` grows with every stop. `replay` is absent when none is running. */
  | { readonly kind: 'subject'; readonly subject: Subject; readonly version: number; readonly replay?: StepAddress };

export type ToReader<Request = ReaderRequest> =
  { readonly id: number; readonly request: Request } | { readonly cancel: number };
export type FromReader = { readonly id: number; readonly body?: unknown; readonly error?: string };
