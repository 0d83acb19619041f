import * as vscode from 'vscode';
import type { SourcePoint } from '../../protocol/pages/addresses';

/** The cursor must rest for this many milliseconds, so that holding an arrow key does not shake the picture. */
const REST = 150;

/** Reports where the user puts the cursor in a Python file. The moves that the debugger or a graph makes do not count, nor does typing. */
export function onUserCursor(listener: (point: SourcePoint) => void, { inUnsaved = false } = {}): vscode.Disposable {
  let timer: NodeJS.Timeout | undefined;
  const versions = new WeakMap<vscode.TextDocument, number>();
  const { Keyboard, Mouse } = vscode.TextEditorSelectionChangeKind;
  return vscode.Disposable.from(
    new vscode.Disposable(() => clearTimeout(timer)),
    vscode.window.onDidChangeTextEditorSelection(({ kind, textEditor: { document, selection } }) => {
      const isTyping = kind === Keyboard && document.isDirty && versions.get(document) !== document.version;
      versions.set(document, document.version);
      if ((kind !== Keyboard && kind !== Mouse) || document.languageId !== 'python') return;
      if (isTyping || (document.isDirty && !inUnsaved)) return;
      const { line, character } = selection.start;
      clearTimeout(timer);
      timer = setTimeout(() => listener({ file: document.uri.fsPath, line: line + 1, column: character }), REST);
    }),
  );
}
