/** The ways to record a script, and the defaults that spare the user a launch.json. */
import path from 'node:path';
import * as vscode from 'vscode';
import { chooseDump, DEFAULT_LAUNCH } from '../launch';
import { DEBUG_TYPE, isRecordingLaunch } from '../session';
import { chosenPython, envFileVariables } from './interpreter';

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

/** F5 without a launch.json records, unless a dump of this code that was made by hand lies near. Undefined if the user cancels. */
export async function launchForF5(cli: string): Promise<vscode.DebugConfiguration | undefined> {
  const script = activeScript();
  if (!script) return DEFAULT_LAUNCH;
  const document = await vscode.workspace.openTextDocument(script);
  const dumps = await (await import('./own-dumps')).ownDumps(cli, document);
  if (dumps.length > 0) {
    const dump = await chooseDump(dumps, path.dirname(script.fsPath));
    return dump === undefined ? undefined : { ...DEFAULT_LAUNCH, dump };
  }
  const program = await (await import('./choose-script')).chooseScript(document);
  return program === undefined ? undefined : recordingLaunch(program);
}

/** Says so, and is false, where no script may run. */
export function mayRunScripts(): boolean {
  if (!vscode.workspace.isTrusted) {
    void vscode.window.showErrorMessage('Graphstep runs scripts only in a trusted workspace. Replaying a dump works.');
  }
  return vscode.workspace.isTrusted;
}

const isTable = (value: unknown): value is object => value instanceof Object && !Array.isArray(value);

/** Fills in the variables, the interpreter and the folders of a launch that records. */
export async function resolveRecording(
  folder: vscode.WorkspaceFolder | undefined,
  configuration: vscode.DebugConfiguration,
): Promise<vscode.DebugConfiguration | undefined> {
  const {
    program = activeScript()?.fsPath ?? '',
    cwd = '.',
    python,
    env = {},
  }: Record<string, unknown> = configuration;
  if (!isRecordingLaunch(configuration)) return configuration;
  if (!mayRunScripts()) return undefined;
  // Values of the wrong type are left for the adapter to explain.
  if (typeof program !== 'string' || typeof cwd !== 'string' || !isTable(env)) return configuration;
  return {
    ...configuration,
    cwd: path.resolve(folder?.uri.fsPath ?? path.dirname(program), cwd),
    python: python ?? (await chosenPython(folder)),
    env: { ...(await envFileVariables(folder)), ...env },
  };
}
