/** What the user has chosen in a viewer. It outlives a reload. */
import type { StepAddress } from '../../protocol/adapter/tensor';
import type { Host } from '../host';
import type { Index, Tolerance, ViewerRequests, ViewerState } from '../../protocol/pages/tensor';

export const MODES = ['Grid', 'Heatmap', 'Channels', 'Image', 'Histogram'] as const;
export type Mode = (typeof MODES)[number];

/** The axis that runs in each direction of the screen. */
export interface Roles {
  readonly rows?: number;
  readonly columns?: number;
  readonly channels?: number;
}

export type Comparison =
  | { readonly kind: 'nothing' | 'previous' | 'baseline' }
  | { readonly kind: 'step' | 'rank'; readonly number: number }
  | { readonly kind: 'file'; readonly file: string };

export interface Settings extends Tolerance {
  readonly mode: Mode;
  readonly slice: string;
  /** Absent until the user chooses. */
  readonly roles?: Roles;
  /** The element in focus. Its indices on the axes that are not on screen choose the plane. */
  readonly cursor: Index;
  /** The corner of the selection that lies opposite the cursor. */
  readonly anchor?: Index;
  readonly comparison: Comparison;
  readonly logColours: boolean;
  readonly logCounts: boolean;
  readonly logMagnitudes: boolean;
  /** The step and rank to show, if not the subject's own. */
  readonly place?: StepAddress;
  readonly follow: boolean;
}

export const DEFAULTS: Settings = {
  mode: 'Grid',
  slice: '',
  cursor: [],
  comparison: { kind: 'nothing' },
  rtol: 1e-5,
  atol: 1e-8,
  logColours: false,
  logCounts: false,
  logMagnitudes: false,
  follow: true,
};

export type Change = (settings: Partial<Settings>) => void;

export type Ask = Host<ViewerRequests, ViewerState, unknown>['request'];
