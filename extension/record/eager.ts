/** Debug Eagerly: the script under the Python debugger, with nothing compiled. */
import path from 'node:path';
import * as vscode from 'vscode';
import { activeReplay } from '../session';
import { chosenPython } from './interpreter';
import { activeScript, mayRunScripts } from './launch';

const DEBUGGER_EXTENSION = 'ms-python.debugpy';

interface Script {
  readonly program?: string;
  readonly module?: string;
  readonly args?: readonly string[];
  readonly cwd?: string;
  readonly env?: object;
  readonly python?: string;
}

async function offerDebugger(): Promise<void> {
  const message = 'Debug Eagerly needs the Python Debugger extension.';
  if (await vscode.window.showErrorMessage(message, 'Show Extension')) {
    await vscode.commands.executeCommand('workbench.extensions.search', DEBUGGER_EXTENSION);
  }
}

/** Runs `file`. Without one, it runs what is being recorded, with the same arguments, or else the open script. */
export async function debugEagerly(recorder: string, file?: vscode.Uri): Promise<void> {
  if (!mayRunScripts()) return;
  if (!vscode.extensions.getExtension(DEBUGGER_EXTENSION)) return void offerDebugger();
  const session = activeReplay();
  const recorded = (session?.configuration ?? {}) as Script;
  const recordedFile = recorded.module ?? (recorded.program && path.resolve(recorded.cwd ?? '', recorded.program));
  const program = file?.fsPath ?? recordedFile ?? activeScript()?.fsPath;
  if (!program) return void vscode.window.showErrorMessage('Open the Python script to debug.');

  const folder = vscode.workspace.getWorkspaceFolder(vscode.Uri.file(path.resolve(recorded.cwd ?? '', program)));
  const { module, args = [], cwd, env, python }: Script = program === recordedFile ? recorded : {};
  // The recorded script is held, and may still own the device.
  if (recordedFile) await vscode.debug.stopDebugging(session);
  await vscode.debug.startDebugging(folder, {
    type: 'debugpy',
    request: 'launch',
    name: `Eager ${path.basename(program)}`,
    program: path.join(recorder, 'eager.py'),
    args: [...(module ? ['-m'] : []), program, ...args],
    cwd: cwd ?? folder?.uri.fsPath ?? path.dirname(program),
    env,
    python: python ?? (await chosenPython(folder)),
    rules: [{ path: path.join(recorder, '**'), include: false }],
  });
}
