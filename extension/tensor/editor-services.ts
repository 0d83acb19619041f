import os from 'node:os';
import path from 'node:path';
import * as vscode from 'vscode';
import type { EditorServices } from './answer';

/** The clipboard and the file dialogs. `name` is the start of the file name to offer. */
export function editorServices(name: string): EditorServices {
  return {
    copy: (text) => vscode.env.clipboard.writeText(text),
    async choose() {
      const files = await vscode.window.showOpenDialog({ title: 'Compare With', filters: { 'NumPy array': ['npy'] } });
      return files?.[0]?.fsPath;
    },
    async save(write) {
      const folder = vscode.workspace.workspaceFolders?.[0]?.uri ?? vscode.Uri.file(os.homedir());
      const stem = name.replace(/[^\p{L}\p{N}._-]+/gu, '_');
      const target = await vscode.window.showSaveDialog({
        title: 'Save as .npy or .csv',
        defaultUri: vscode.Uri.joinPath(folder, `${stem.slice(0, 100)}.npy`),
        filters: { 'NumPy array or CSV': ['npy', 'csv'] },
      });
      if (!target) return undefined;
      if (target.scheme !== 'file') throw new Error('Tensors can be saved only on the machine that holds them.');
      const title = `Saving ${path.basename(target.fsPath)}`;
      await vscode.window.withProgress(
        { location: vscode.ProgressLocation.Notification, title, cancellable: true },
        (_, token) => {
          const controller = new AbortController();
          token.onCancellationRequested(() => controller.abort());
          return write(target.fsPath, controller.signal);
        },
      );
      return target.fsPath;
    },
  };
}
