/** The messages between the timeline and the extension. */
import type { StepAddress, Subject } from '../adapter/tensor';
import type { AdapterRequests } from '../adapter/timeline';

export interface TimelineRequests extends AdapterRequests {
  goToStep: { arguments: { readonly step: number }; reply: null };
  /** Opens the selected tensor in the viewer. */
  viewTensor: { arguments: null; reply: null };
}

export interface TimelineState {
  /** Absent when no replay is running. */
  readonly replay?: StepAddress;
  /** Tells one replay from the next. */
  readonly session?: string;
  /** The tensor that the user last opened or selected. */
  readonly subject?: Subject;
  /** Grows with every stop, and whenever the watchpoints may have changed. */
  readonly version: number;
}
