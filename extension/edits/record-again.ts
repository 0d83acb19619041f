/** Ends a replay in a new recording of the code as it is now. */
import * as vscode from 'vscode';
import type { BodyOf } from '../../protocol/adapter';
import { chooseScript, confirmCommand } from '../record/choose-script';
import { activeScript, mayRunScripts, recordingLaunch } from '../record/launch';
import { activeReplay, isRecordingLaunch, request } from '../session';

type Command = BodyOf<'graphstep/recordedCommand'>;

/** A dump that was made by hand does not name its script. */
async function ask(): Promise<Command> {
  const script = activeScript();
  if (!script) return void vscode.window.showErrorMessage('Open the Python script to record.');
  const program = await chooseScript(await vscode.workspace.openTextDocument(script));
  return program === undefined ? undefined : { program, args: [] };
}

async function saveSources(): Promise<void> {
  for (const document of vscode.workspace.textDocuments) {
    if (document.isDirty && document.languageId === 'python' && !document.isUntitled) await document.save();
  }
}

export async function recordAgain(): Promise<void> {
  const session = activeReplay();
  if (!session || !mayRunScripts()) return;
  const { adapterCommand, python }: Record<string, unknown> = session.configuration;
  if (isRecordingLaunch(session.configuration)) {
    await saveSources();
    return vscode.commands.executeCommand('workbench.action.debug.restart');
  }
  if (adapterCommand)
    return void vscode.window.showInformationMessage('This dump is on another machine. Record it again there.');
  const known = await request(session, 'graphstep/recordedCommand', undefined);
  const command = await (known?.program ? confirmCommand('Record Again', known) : ask());
  if (!command) return;
  await saveSources();
  await vscode.debug.stopDebugging(session);
  const folder = vscode.workspace.getWorkspaceFolder(vscode.Uri.file(command.program));
  const program = command.module ? undefined : command.program;
  await vscode.debug.startDebugging(folder, { ...recordingLaunch(command.program), ...command, program, python });
}
