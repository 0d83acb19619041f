/** What the server and the extension agree on besides the Language Server Protocol itself. */

/** The `graphstep` section of the settings, sent as the initialization options and with each change. */
export interface Settings {
  readonly checks?: { readonly enabled?: boolean };
  readonly mindspore?: { readonly version?: string; readonly mode?: string; readonly syntaxLevel?: string };
  readonly migration?: { readonly hovers?: boolean };
}
