/** The runs that a command is about: those that a menu passed, or those that the user picks. */
import * as vscode from 'vscode';
import { loadFormats } from '../nearby-dumps';
import { workspaceRoots } from '../runs/reader';

/** The folder of a row of the Runs view, or of the Explorer. */
export function folderOf(target: unknown): string | undefined {
  return target instanceof vscode.Uri ? target.fsPath : (target as { folder?: string } | undefined)?.folder;
}

/** Newest first. */
export async function workspaceRuns(): Promise<string[]> {
  const { findDumps } = await loadFormats();
  return workspaceRoots().flatMap((root) => findDumps(root));
}

/** Undefined if the user cancels. */
export async function chooseRun(title: string, placeHolder: string, except?: string): Promise<string | undefined> {
  const runs = (await workspaceRuns()).filter((run) => run !== except);
  const items = [
    ...runs.map((run) => ({ run, label: vscode.workspace.asRelativePath(run) })),
    { run: undefined, label: 'Choose another folder...', alwaysShow: true },
  ];
  const choice = runs.length > 0 ? await vscode.window.showQuickPick(items, { title, placeHolder }) : items[0];
  if (!choice || choice.run) return choice?.run;
  const options = { title: placeHolder, canSelectFiles: false, canSelectFolders: true };
  return (await vscode.window.showOpenDialog(options))?.[0]?.fsPath;
}
