/** What the server and the extension agree on besides the Language Server Protocol itself. */

/** The `graphstep` section of the settings, sent as the initialization options and with each change. */
export interface Settings {
  readonly checks?: { readonly enabled?: boolean };
  readonly mindspore?: { readonly version?: string; readonly mode?: string; readonly syntaxLevel?: string };
  readonly migration?: { readonly hovers?: boolean };
}

export type AssessmentFormat = 'markdown' | 'csv' | 'json';

/** The editor's command that links in a report run, with a path and a line. */
export const OPEN_PLACE = 'graphstep.openPlace';

/** The server's own requests. Files are given by their paths, and lines count from 1. */
export interface Requests {
  /** With `linked`, the places in Markdown are links. */
  'graphstep/assess': { params: { paths: string[]; format: AssessmentFormat; linked?: boolean }; result: string };
}
