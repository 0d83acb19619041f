/** Breakpoints go into a model's file, so that is often the one in front when the user presses F5. */
import fs from 'node:fs/promises';
import * as vscode from 'vscode';
import type { BodyOf } from '../../protocol/adapter';
import { onlyDefines } from './definitions';

type RecordedCommand = NonNullable<BodyOf<'graphstep/recordedCommand'>>;

const MOST_FILES = 500;
const FOREIGN = '**/{.*,node_modules,site-packages,dist-packages}/**';

let lastChosen: string | undefined;

async function scriptsIn(folder?: vscode.WorkspaceFolder): Promise<string[]> {
  if (!folder) return [];
  const found = await vscode.workspace.findFiles(new vscode.RelativePattern(folder, '**/*.py'), FOREIGN, MOST_FILES);
  const scripts: string[] = [];
  for (const { fsPath } of found) {
    if (!onlyDefines(await fs.readFile(fsPath, 'utf8').catch(() => ''))) scripts.push(fsPath);
  }
  const rank = (script: string): number => (script === lastChosen ? 0 : /(train|main)[^\\/]*$/.test(script) ? 1 : 2);
  return scripts.sort((a, b) => rank(a) - rank(b) || a.localeCompare(b));
}

/** The document's own file, unless that runs nothing and others do: it asks then. Undefined if the user cancels. */
export async function chooseScript(document: vscode.TextDocument): Promise<string | undefined> {
  const own = document.uri.fsPath;
  const others = onlyDefines(document.getText())
    ? await scriptsIn(vscode.workspace.getWorkspaceFolder(document.uri))
    : [];
  if (others.length === 0) return (lastChosen = own);
  const placeHolder = `${vscode.workspace.asRelativePath(own)} only defines things. Choose the script that trains`;
  return pickScript([...new Set([...others, own])], 'Record and Debug', placeHolder);
}

/** Asks for one of the workspace's scripts, or for any file where it has none. */
export async function askForScript(title: string, placeHolder: string, except?: string): Promise<string | undefined> {
  const found = await Promise.all((vscode.workspace.workspaceFolders ?? []).map(scriptsIn));
  const scripts = found.flat().filter((script) => script !== except);
  if (scripts.length > 0) return pickScript(scripts, title, placeHolder);
  return (await vscode.window.showOpenDialog({ title: placeHolder, filters: { Python: ['py'] } }))?.[0]?.fsPath;
}

async function pickScript(files: readonly string[], title: string, placeHolder: string): Promise<string | undefined> {
  const items = files.map((file) => ({ file, label: vscode.workspace.asRelativePath(file) }));
  const choice = await vscode.window.showQuickPick(items, { title, placeHolder });
  return choice && (lastChosen = choice.file);
}

/** A recording may come from anyone, so its command runs only once the user has seen it. */
export async function confirmCommand(title: string, command: RecordedCommand): Promise<RecordedCommand | undefined> {
  const label = command.module ? `-m ${command.module}` : vscode.workspace.asRelativePath(command.program);
  const item = { label, description: command.args.join(' '), detail: command.cwd && `in ${command.cwd}` };
  const chosen = await vscode.window.showQuickPick([item], { title, placeHolder: 'Run this script' });
  return chosen && command;
}
