import * as vscode from 'vscode';
import type { SourcePoint } from '../../webview/graph/protocol';

/** The cursor must rest for this many milliseconds, so that holding an arrow key does not shake the picture. */
const REST = 150;

/** Reports where the user puts the cursor in a saved Python file. The moves that the debugger or a graph makes do not count. */
export function onUserCursor(listener: (point: SourcePoint) => void): vscode.Disposable {
  let timer: NodeJS.Timeout | undefined;
  const { Keyboard, Mouse } = vscode.TextEditorSelectionChangeKind;
  return vscode.Disposable.from(
    new vscode.Disposable(() => clearTimeout(timer)),
    vscode.window.onDidChangeTextEditorSelection(({ kind, textEditor: { document, selection } }) => {
      if ((kind !== Keyboard && kind !== Mouse) || document.languageId !== 'python' || document.isDirty) return;
      const { line, character } = selection.start;
      clearTimeout(timer);
      timer = setTimeout(() => listener({ file: document.uri.fsPath, line: line + 1, column: character }), REST);
    }),
  );
}
