/** What following edits adds to the protocol. */
import type { DebugProtocol } from '@vscode/debugprotocol';
import type { TextRange } from '.';

export interface FileRange extends TextRange {
  readonly file: string;
}

/** A source whose code is not the one that ran. */
export interface EditedFile {
  readonly file: string;
  /** Its new and changed lines, which are not replayed. There are none if lines were only removed. */
  readonly lines: readonly number[];
}

declare module '.' {
  interface CustomRequests {
    /**
     * Gives the whole text that a file has in the editor. Positions in that file count in it from now on, and
     * breakpoints move with their lines. Without `text`, the file is read from the disk again.
     */
    'graphstep/setText': { arguments: { readonly file: string; readonly text?: string }; body: undefined };
    /** Where ranges stand now that were given as `ranAt`. */
    'graphstep/follow': { arguments: { readonly ranges: readonly FileRange[] }; body: readonly FileRange[] };
    /** The source to open for a `file` of any response. A text as it ran has a `sourceReference`. */
    'graphstep/source': { arguments: { readonly file: string }; body: DebugProtocol.Source };
    /** Sends the stop again and gives its line, if an edit has moved its frames. With `file`, only a stop in that file. */
    'graphstep/repeatStop': { arguments: { readonly file?: string }; body: { readonly line?: number } };
    /** The user's own script that the replayed recording ran, with its arguments. Nothing for another dump. */
    'graphstep/recordedCommand': {
      arguments: undefined;
      body:
        | {
            readonly program: string;
            readonly module?: string;
            readonly args: readonly string[];
            readonly cwd?: string;
          }
        | undefined;
    };
  }

  interface CustomEvents {
    /** Sent after each edit of a source, and before a stop when the list has changed. Positions may have moved. */
    'graphstep/edited': { readonly files: readonly EditedFile[] };
  }
}
