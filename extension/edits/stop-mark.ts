/**
 * The mark of a stop moves with the text. But VS Code draws it anew from the frames that it was given, when a file
 * comes back into view or a frame is chosen. Only a new stop corrects those, and that moves the cursor, so none is
 * sent while the user types.
 */
import * as vscode from 'vscode';
import { activeReplay, request } from '../session';

/** How long after a stop VS Code may still move the cursor to it. */
const JUMP_MS = 1000;

/** The line of the stop, if it was sent again. The session may end before it answers. */
async function repeatStop(file?: string): Promise<number | undefined> {
  const session = activeReplay();
  return (await (session && request(session, 'graphstep/repeatStop', { file }).catch(() => undefined)))?.line;
}

/** Puts the cursor and the view back after the stop has moved them. */
async function repeatInPlace(editor: vscode.TextEditor): Promise<void> {
  const line = await repeatStop(editor.document.uri.fsPath);
  if (line === undefined) return;
  const { selections, visibleRanges } = editor;
  const listener = vscode.window.onDidChangeTextEditorSelection(({ textEditor }) => {
    if (textEditor !== editor) return;
    listener.dispose();
    if (editor.selection.active.line !== line - 1) return;
    editor.selections = selections;
    void vscode.commands.executeCommand('revealLine', { lineNumber: visibleRanges[0]?.start.line ?? 0, at: 'top' });
  });
  setTimeout(() => void listener.dispose(), JUMP_MS);
}

export function keepStopMark(): vscode.Disposable {
  // A file that comes back into view has a new editor.
  const seen = new WeakSet<vscode.TextEditor>();
  vscode.window.visibleTextEditors.forEach((editor) => seen.add(editor));
  return vscode.Disposable.from(
    vscode.window.onDidChangeActiveTextEditor((editor) => {
      if (!editor || seen.has(editor)) return;
      seen.add(editor);
      if (editor.document.uri.scheme === 'file') void repeatInPlace(editor);
    }),
    vscode.debug.onDidChangeActiveStackItem(() => repeatStop()),
  );
}
