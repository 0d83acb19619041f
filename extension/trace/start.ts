/** What the user pointed at when asking for a trace. */
import * as vscode from 'vscode';
import { hoverExpression } from '../../debug-adapter/protocol';
import type { TraceStart } from '../../debug-adapter/trace/protocol';
import { request } from '../session';

interface VariableRow {
  readonly container: { readonly variablesReference?: number };
  readonly variable: { readonly name: string; readonly evaluateName?: string };
}

interface PanelNode {
  readonly at: { readonly rank: number; readonly step: number; readonly run: number };
  readonly node: number;
}

/** The argument that a menu gives the command. The editor's gives its document, and the Command Palette nothing. */
export type Pointed = VariableRow | PanelNode | vscode.Uri | undefined;

async function tokenAtCursor(session: vscode.DebugSession): Promise<string | undefined> {
  const editor = vscode.window.activeTextEditor;
  if (editor?.document.languageId !== 'python') return undefined;
  const { line, character: column } = editor.selection.start;
  const file = editor.document.uri.toString();
  const token = await request(session, 'graphstep/hoverRange', { file, line: line + 1, column });
  return token?.text && hoverExpression(token.text, token.range.line, token.range.column);
}

export async function startOf(session: vscode.DebugSession, pointed: Pointed): Promise<TraceStart> {
  const item = vscode.debug.activeStackItem;
  const frameId = item instanceof vscode.DebugStackFrame && item.session === session ? item.frameId : undefined;
  if (!pointed) return { frameId };
  if (pointed instanceof vscode.Uri) {
    const expression = await tokenAtCursor(session);
    if (!expression) throw new Error('Right-click a variable of a function on the call stack to trace it.');
    return { frameId, expression };
  }
  if ('at' in pointed) return { address: { ...pointed.at, node: pointed.node } };
  const { container, variable } = pointed;
  const { variablesReference } = container;
  // A row of the Watch view has no container.
  return variablesReference
    ? { variablesReference, name: variable.name }
    : { frameId, expression: variable.evaluateName ?? variable.name };
}
