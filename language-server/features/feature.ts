import type { CodeAction, CodeActionParams, Hover, HoverParams } from 'vscode-languageserver';

/** A feature's part in the requests that several features answer. It registers its other handlers itself. */
export interface Feature {
  codeActions?(request: CodeActionParams): CodeAction[];
  hover?(request: HoverParams): Hover | undefined;
}
