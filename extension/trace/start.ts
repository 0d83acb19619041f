/** What the user pointed at when asking for a trace. */
import * as vscode from 'vscode';
import type { TraceStart } from '../../protocol/adapter/trace';
import { selectedFrame, tokenAt, type VariableContext } from '../pointing';

interface PanelNode {
  readonly at: { readonly rank: number; readonly step: number; readonly run: number };
  readonly node: number;
}

/** The argument that a menu gives the command. The editor's gives its document, and the Command Palette nothing. */
export type Pointed = VariableContext | PanelNode | vscode.Uri | undefined;

async function tokenAtCursor() {
  const editor = vscode.window.activeTextEditor;
  if (editor?.document.languageId !== 'python') return undefined;
  return (await tokenAt(editor.document, editor.selection.start))?.pointer;
}

export async function startOf(pointed: Pointed): Promise<TraceStart> {
  const frameId = selectedFrame();
  if (!pointed) return { frameId };
  if (pointed instanceof vscode.Uri) {
    const pointer = await tokenAtCursor();
    if (!pointer) throw new Error('Right-click a variable of a function on the call stack to trace it.');
    return pointer;
  }
  if ('at' in pointed) return { address: { ...pointed.at, node: pointed.node } };
  const { container, variable } = pointed;
  const { variablesReference } = container;
  // A row of the Watch view has no container.
  return variablesReference
    ? { variablesReference, name: variable.name }
    : { frameId, expression: variable.evaluateName ?? variable.name };
}
