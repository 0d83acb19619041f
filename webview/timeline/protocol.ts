/** The messages between the timeline and the extension. */
import type { Place, Subject } from '../../debug-adapter/tensor/protocol';
import type { AdapterRequests } from '../../debug-adapter/timeline/protocol';

export interface TimelineRequests extends AdapterRequests {
  goToStep: { arguments: { readonly step: number }; reply: null };
  /** Opens the selected tensor in the viewer. */
  viewTensor: { arguments: null; reply: null };
}

export interface TimelineState {
  /** Absent when no replay is running. */
  readonly replay?: Place;
  /** The tensor that the user last opened or selected. */
  readonly subject?: Subject;
  /** Grows with every stop, and whenever the watchpoints may have changed. */
  readonly version: number;
}
