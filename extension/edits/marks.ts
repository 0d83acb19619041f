/** Marks the lines that have changed since the run, and offers to record again. Neither takes the keyboard. */
import path from 'node:path';
import * as vscode from 'vscode';
import type { EditedFile } from '../../protocol/adapter/edits';
import { withoutLinks } from '../../protocol/adapter';
import { activeReplay, onEvent } from '../session';
import { onEditsSettled } from './settled';

export const RECORD_AGAIN = 'graphstep.recordAgain';

const HINT = new vscode.MarkdownString(
  `This line has changed since the run, or cannot be told from one that has, so it has no values. [Record Again](command:${RECORD_AGAIN})`,
);
HINT.isTrusted = { enabledCommands: [RECORD_AGAIN] };

export class ChangeMarks implements vscode.Disposable {
  private readonly edited = new WeakMap<vscode.DebugSession, readonly EditedFile[]>();
  private readonly offered = new WeakSet<vscode.DebugSession>();
  private readonly button = vscode.window.createStatusBarItem('edited', vscode.StatusBarAlignment.Left, 19);
  private readonly mark = vscode.window.createTextEditorDecorationType({
    after: { color: new vscode.ThemeColor('editorCodeLens.foreground'), fontStyle: 'italic', margin: '0 0 0 2em' },
  });

  private readonly resources = vscode.Disposable.from(
    this.button,
    this.mark,
    onEvent('graphstep/edited', (session, { files }) => {
      this.edited.set(session, files);
      this.draw();
    }),
    onEditsSettled((session) => this.offer(session)),
    vscode.debug.onDidChangeActiveDebugSession(() => this.draw()),
    vscode.window.onDidChangeVisibleTextEditors(() => this.draw()),
  );

  constructor() {
    Object.assign(this.button, {
      name: 'Graphstep Record Again',
      text: '$(debug-restart) Record Again',
      command: RECORD_AGAIN,
    });
  }

  dispose(): void {
    this.resources.dispose();
  }

  private draw(): void {
    const session = activeReplay();
    const files = (session && this.edited.get(session)) ?? [];
    for (const editor of vscode.window.visibleTextEditors) {
      const { uri, lineCount } = editor.document;
      // The adapter and the editor differ in the case of a drive's letter.
      const own = files.find(({ file }) => uri.scheme === 'file' && vscode.Uri.file(file).fsPath === uri.fsPath);
      const lines = own?.lines.filter((line) => line <= lineCount) ?? [];
      const marks = lines.map((line, i) => ({
        range: editor.document.lineAt(line - 1).range,
        hoverMessage: HINT,
        renderOptions:
          lines[i - 1] === line - 1 ? undefined : { after: { contentText: 'not replayed since the edit' } },
      }));
      editor.setDecorations(this.mark, marks);
    }
    this.button.tooltip = sentenceOn(files);
    if (files.length > 0) this.button.show();
    else this.button.hide();
  }

  /** Once for a session. The status bar keeps the offer. */
  private async offer(session: vscode.DebugSession): Promise<void> {
    const files = this.edited.get(session) ?? [];
    if (files.length === 0 || session !== activeReplay() || this.offered.has(session)) return;
    this.offered.add(session);
    if (await vscode.window.showInformationMessage(withoutLinks(sentenceOn(files)), 'Record Again'))
      await vscode.commands.executeCommand(RECORD_AGAIN);
  }
}

const sentenceOn = (files: readonly EditedFile[]): string =>
  `${files.map(({ file }) => path.basename(file)).join(', ')} changed since the run. Changed lines are not replayed.`;
