/** What every tab of the page draws from. */
import type { Host } from '../host';
import type { Focus, PageRequests, RunContents, RunEntry, RunsState, Tab } from '../../protocol/pages/runs';

/** They outlive a reload. */
export interface Settings {
  /** The last one that was followed. */
  readonly focus?: Focus;
  /** Until the user chooses, the first few runs are selected, and the tab is the first that has something. */
  readonly selected?: readonly string[];
  readonly tab?: Tab;
  readonly tagFilter: string;
  readonly smoothing: number;
  readonly log: boolean;
  readonly runFilter: string;
  readonly sort: { readonly column: string; readonly descending: boolean };
}

export const DEFAULTS: Settings = {
  tagFilter: '',
  smoothing: 0,
  log: false,
  runFilter: '',
  sort: { column: 'run', descending: false },
};

export interface ListedRun extends RunEntry {
  readonly colour: string;
  readonly isSelected: boolean;
}

export type ShownRun = ListedRun & RunContents;

export interface Context {
  readonly host: Host<PageRequests, RunsState, Settings>;
  change(settings: Partial<Settings>): void;
  select(folder: string, isSelected: boolean): void;
  /** Each attempt in a folder has its own. */
  colourOf(folder: string, attempt?: number): string;
  /** Shows the outcome of an action: its text if it gives one, or its error. */
  report(action: Promise<unknown>): void;
}

export interface Scene {
  readonly settings: Settings;
  readonly listed: readonly ListedRun[];
  /** The selected runs that have been read. */
  readonly runs: readonly ShownRun[];
}

export interface View {
  readonly element: HTMLElement;
  /** Called for every change, and every few seconds. */
  draw(scene: Scene): void;
}
