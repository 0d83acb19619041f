/** Answers the requests of one viewer page. Nothing here needs VS Code. */
import type { Found } from '../../protocol/adapter/tensor';
import type { RequestOf } from '../../protocol/pages';
import type { ViewerRequests } from '../../protocol/pages/tensor';
import type { Lanes } from './reader';

export type ViewerRequest = RequestOf<ViewerRequests>;

/** Finds the tensor of a tab that shows no file. */
export type Locate = (place: ViewerRequests['locate']['arguments']) => Promise<Found>;

/** What only the editor can do. */
export interface EditorServices {
  copy(text: string): PromiseLike<void>;
  /** Asks for a `.npy` file to read. */
  choose(): Promise<string | undefined>;
  /** Asks for a file name, and runs `write` on it unless the user declines. */
  save(write: (file: string, signal: AbortSignal) => Promise<unknown>): Promise<string | undefined>;
}

export async function answerViewer(
  request: ViewerRequest,
  lanes: Lanes,
  editor: EditorServices,
  locate?: Locate,
): Promise<unknown> {
  switch (request.kind) {
    case 'file':
      // A page may open two files at once, so neither request cancels the other.
      return lanes.reader.ask(request);
    case 'choose':
      return { file: await editor.choose() };
    case 'locate':
      if (!locate) throw new Error('A file has no steps or ranks.');
      return locate(request.arguments);
    case 'copy':
      await editor.copy((await lanes.ask({ kind: 'text', arguments: request.arguments })) as string);
      return null;
    case 'save': {
      // Saving goes past the lanes, so that it ends neither with the next save nor with the tab.
      const write = (file: string, signal: AbortSignal) =>
        lanes.reader.ask({ kind: 'write', arguments: { ...request.arguments, file } }, signal);
      return { file: await editor.save(write) };
    }
    case 'cancel':
      lanes.cancel(request.arguments);
      return null;
    default:
      return lanes.ask(request);
  }
}
