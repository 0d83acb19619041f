/** What the user points at in a stopped replay: a frame, a token of the source, or a row of a view. */
import * as vscode from 'vscode';
import { hoverExpression } from '../protocol/adapter';
import { BASELINE_SCHEME } from './columns';
import { activeReplay, request } from './session';

/** What VS Code passes to a command in the menu of a variable. */
export interface VariableContext {
  readonly container: { readonly variablesReference?: number; readonly expression?: string };
  readonly variable: { readonly name: string; readonly evaluateName?: string };
}

export function selectedFrame(): number | undefined {
  const item = vscode.debug.activeStackItem;
  return item instanceof vscode.DebugStackFrame && item.session === activeReplay() ? item.frameId : undefined;
}

/** The name or attribute chain at a position, if the replay has a value for it. */
export async function tokenAt({ uri }: vscode.TextDocument, position: vscode.Position) {
  if (uri.scheme === BASELINE_SCHEME) return undefined;
  const [session, file] = [activeReplay(), uri.fsPath];
  const place = { file, line: position.line + 1, column: position.character };
  const token = session && (await request(session, 'graphstep/hoverRange', place));
  if (!token?.range) return undefined;
  const { line, column, endLine, endColumn } = token.range;
  return {
    range: new vscode.Range(line - 1, column, endLine - 1, endColumn),
    pointer: { expression: hoverExpression(token.text, line, column), file, frameId: selectedFrame() },
  };
}
