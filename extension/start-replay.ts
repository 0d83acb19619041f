import * as vscode from 'vscode';
import { DEFAULT_LAUNCH } from './launch';
import { activeReplay, DEBUG_TYPE, onEvent } from './session';

/** Starts a replay and waits for its first stop. Undefined if the user cancels or the launch fails. */
export async function startReplay(dump?: vscode.Uri): Promise<vscode.DebugSession | undefined> {
  const listeners: vscode.Disposable[] = [];
  const stopped = new Promise<vscode.DebugSession | undefined>((resolve) => {
    listeners.push(
      onEvent('graphstep/position', resolve),
      vscode.debug.onDidTerminateDebugSession(({ type }) => type === DEBUG_TYPE && resolve(undefined)),
    );
  });
  try {
    const folder = dump && vscode.workspace.getWorkspaceFolder(dump);
    const launch = { ...DEFAULT_LAUNCH, dump: dump?.fsPath, stopOnEntry: true };
    return (await vscode.debug.startDebugging(folder, launch)) ? await stopped : undefined;
  } finally {
    vscode.Disposable.from(...listeners).dispose();
  }
}

/** The replay that a command works on: a new one of the folder that a menu passed, or else the running one, or a new one. */
export async function replayFor(argument: unknown): Promise<vscode.DebugSession | undefined> {
  return argument instanceof vscode.Uri ? startReplay(argument) : (activeReplay() ?? startReplay());
}
