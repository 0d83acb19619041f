/** What VS Code shows of a replay's stop. */
import type { DebugProtocol } from '@vscode/debugprotocol';
import * as vscode from 'vscode';
import { isBehind, request } from './session';
import type { Remedy, Screen, Sight } from './stop-check';

export class StopScreen implements Screen {
  private known: readonly vscode.TextEditor[] = [];

  constructor(private readonly session: vscode.DebugSession) {}

  noteEditors(): void {
    this.known = vscode.window.visibleTextEditors;
  }

  revealInNewEditor(frame: DebugProtocol.StackFrame): void {
    const editor = this.editorAt(frame);
    if (!editor || this.known.includes(editor)) return;
    this.noteEditors();
    editor.revealRange(editor.selection, vscode.TextEditorRevealType.InCenterIfOutsideViewport);
  }

  sightOf(frame: DebugProtocol.StackFrame): Sight {
    const item = vscode.debug.activeStackItem;
    if (isBehind(this.session)) return 'left';
    if (!(item instanceof vscode.DebugStackFrame)) return 'unfocused';
    const editor = this.editorAt(frame);
    if (item.frameId !== frame.id || !editor) return 'left';
    const setting = vscode.workspace.getConfiguration('debug').get('inlineValues');
    return editor.document.languageId === 'python' && setting !== 'off' ? 'line and values' : 'line';
  }

  send(remedy: Remedy): void {
    // The session may end before it answers.
    request(this.session, remedy, undefined).catch(() => undefined);
  }

  /** The editor whose cursor is still where the stop put it. */
  private editorAt({ source, line }: DebugProtocol.StackFrame): vscode.TextEditor | undefined {
    const uri = source && vscode.debug.asDebugSourceUri(source, this.session).toString();
    return vscode.window.visibleTextEditors.find(
      ({ document, selection }) => document.uri.toString() === uri && selection.active.line === line - 1,
    );
  }
}
