/** Small things that several features ask of the editor. */
import * as vscode from 'vscode';

/** Handlers by the name of their command. */
export type Commands = Record<string, (...args: never[]) => unknown>;

export const registerCommands = (commands: Commands): vscode.Disposable =>
  vscode.Disposable.from(...Object.entries(commands).map(([name, run]) => vscode.commands.registerCommand(name, run)));

export const KEEP_HIDDEN = { retainContextWhenHidden: true };

export const icon = (id: string, colour?: string): vscode.ThemeIcon =>
  new vscode.ThemeIcon(id, colour === undefined ? undefined : new vscode.ThemeColor(colour));

/** The document of a read-only editor, whose own process reads the file. */
export function documentOnDisk(uri: vscode.Uri): vscode.CustomDocument {
  if (uri.scheme !== 'file') throw new Error(`Only files on a disk can be shown, and this is a ${uri.scheme}: file.`);
  return { uri, dispose: () => undefined };
}

/** Reports each time that a file is written, made or removed. */
export function onFileTouched(uri: vscode.Uri, listener: () => void): vscode.Disposable {
  // The file's own name could be taken for a pattern.
  const siblings = new vscode.RelativePattern(vscode.Uri.joinPath(uri, '..'), '*');
  const watcher = vscode.workspace.createFileSystemWatcher(siblings);
  for (const listen of [watcher.onDidChange, watcher.onDidCreate, watcher.onDidDelete]) {
    listen(({ fsPath }) => fsPath === uri.fsPath && listener());
  }
  return watcher;
}
