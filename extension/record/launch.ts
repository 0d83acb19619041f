/** The ways to record a script, and the defaults that spare the user a launch.json. */
import path from 'node:path';
import * as vscode from 'vscode';
import { DEFAULT_LAUNCH } from '../launch';
import { loadFormats, nearbyDumps } from '../nearby-dumps';
import { DEBUG_TYPE } from '../session';
import { chooseScript } from './choose-script';
import { chosenPython } from './interpreter';

export const recordingLaunch = (program: string): vscode.DebugConfiguration => ({
  type: DEBUG_TYPE,
  request: 'launch',
  name: 'Record and debug',
  program,
});

export function activeScript(): vscode.Uri | undefined {
  const document = vscode.window.activeTextEditor?.document;
  return document?.languageId === 'python' && document.uri.scheme === 'file' ? document.uri : undefined;
}

/** F5 without a launch.json records, unless a dump that was made by hand lies near. Undefined if the user cancels. */
export async function launchForF5(): Promise<vscode.DebugConfiguration | undefined> {
  const script = activeScript();
  if (!script) return DEFAULT_LAUNCH;
  const folder = path.dirname(script.fsPath);
  const dumps = await nearbyDumps(folder, vscode.workspace.getWorkspaceFolder(script)?.uri.fsPath ?? folder);
  const { isRecording } = await loadFormats();
  if (!dumps.every(isRecording)) return DEFAULT_LAUNCH;
  const program = await chooseScript(await vscode.workspace.openTextDocument(script));
  return program === undefined ? undefined : recordingLaunch(program);
}

/** Says so, and is false, where no script may run. */
export function mayRunScripts(): boolean {
  if (!vscode.workspace.isTrusted) {
    void vscode.window.showErrorMessage('Graphstep runs scripts only in a trusted workspace. Replaying a dump works.');
  }
  return vscode.workspace.isTrusted;
}

/** Fills in the interpreter and the folders of a launch that has a `program`. */
export async function resolveRecording(
  folder: vscode.WorkspaceFolder | undefined,
  configuration: vscode.DebugConfiguration,
): Promise<vscode.DebugConfiguration | undefined> {
  const { program, cwd = '.', python }: Record<string, unknown> = configuration;
  if (program === undefined) return configuration;
  if (!mayRunScripts()) return undefined;
  // Values of the wrong type are left for the adapter to explain.
  if (typeof program !== 'string' || typeof cwd !== 'string') return configuration;
  return {
    ...configuration,
    cwd: path.resolve(folder?.uri.fsPath ?? path.dirname(program), cwd),
    python: python ?? (await chosenPython(folder)),
  };
}
