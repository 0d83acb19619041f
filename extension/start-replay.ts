import * as vscode from 'vscode';
import { isWithin } from '../analyzer/common/paths';
import { DEFAULT_LAUNCH } from './launch';
import { makeWay } from './make-way';
import { loadFormats } from './nearby-dumps';
import { activeReplay, request, whenFrameShown } from './session';

/** Starts a replay in place of what runs, and waits for its first stop. Undefined if the user cancels or the launch fails. */
export async function startReplay(
  folder: vscode.WorkspaceFolder | undefined,
  launch: vscode.DebugConfiguration,
): Promise<vscode.DebugSession | undefined> {
  if (!(await makeWay())) return undefined;
  // A move that came sooner would race with VS Code's opening of the first stop, and could lose its explanation.
  const shown = whenFrameShown();
  return (await vscode.debug.startDebugging(folder, launch)) ? shown : undefined;
}

/** Whether the replay is of the dump that the folder would open. */
async function replays(session: vscode.DebugSession, folder: string): Promise<boolean> {
  if (session.configuration['adapterCommand']) return false;
  const { root } = await request(session, 'graphstep/dump', undefined);
  if (root === undefined) return false;
  return isWithin(root, folder) || isWithin(root, (await loadFormats()).findDumps(folder)[0] ?? folder);
}

/** The replay that a command works on: that of the folder which a menu passed, or else the running one, or a new one. */
export async function replayFor(argument: unknown): Promise<vscode.DebugSession | undefined> {
  const dump = argument instanceof vscode.Uri ? argument : undefined;
  const running = activeReplay();
  if (running && (!dump || (await replays(running, dump.fsPath)))) return running;
  const folder = dump && vscode.workspace.getWorkspaceFolder(dump);
  return startReplay(folder, { ...DEFAULT_LAUNCH, dump: dump?.fsPath, stopOnEntry: true });
}
