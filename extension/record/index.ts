import path from 'node:path';
import * as vscode from 'vscode';
import type { CustomEvents } from '../../protocol/adapter';
import { DEFAULT_LAUNCH, showBesideWalkthrough } from '../launch';
import { makeWay } from '../make-way';
import { DEBUG_TYPE } from '../session';
import { activeScript, recordingLaunch, resolveRecording } from './launch';

const load = () => import('../on-demand');

/** Menus pass a file, or something else, or nothing. */
const fileIn = (argument: unknown) => (argument instanceof vscode.Uri ? argument : undefined);

const askForScript = async (title: string) =>
  (await import('./choose-script')).askForScript(title, 'Choose the script that trains');

async function recordAndDebug(script = activeScript()): Promise<void> {
  const program = script?.fsPath ?? (await askForScript('Record and Debug'));
  if (program === undefined || !(await makeWay())) return;
  await vscode.debug.startDebugging(
    vscode.workspace.getWorkspaceFolder(vscode.Uri.file(program)),
    recordingLaunch(program),
  );
}

/** The walkthrough's way from the example to the user's own code. */
async function openScript(): Promise<void> {
  const script = await askForScript('Open Your Script');
  if (script === undefined || !(await makeWay())) return;
  await showBesideWalkthrough(vscode.Uri.file(script));
}

/** Puts what the framework wrote besides the dump on the user's lines. */
async function showFindings({ session, event, body }: vscode.DebugSessionCustomEvent): Promise<void> {
  if (session.type !== DEBUG_TYPE || event !== 'graphstep/recorded') return;
  const { folder, errorLog } = body as CustomEvents['graphstep/recorded'];
  if (errorLog)
    await vscode.commands.executeCommand('graphstep.explainLog', vscode.Uri.file(errorLog), { quiet: true });
  if (session.configuration.saveGraphs) {
    await vscode.commands.executeCommand('graphstep.useIrFolder', vscode.Uri.file(path.join(folder, 'ir')));
  }
}

export function registerRecord(context: vscode.ExtensionContext): void {
  const recorder = context.asAbsolutePath('recorder');
  context.subscriptions.push(
    vscode.commands.registerCommand('graphstep.recordAndDebug', (file) => recordAndDebug(fileIn(file))),
    vscode.commands.registerCommand('graphstep.openScript', openScript),
    vscode.commands.registerCommand('graphstep.showPython', async () =>
      (await load()).showPython(context.extensionPath),
    ),
    vscode.commands.registerCommand('graphstep.debugEagerly', async (file) =>
      (await load()).debugEagerly(recorder, fileIn(file)),
    ),
    vscode.debug.registerDebugConfigurationProvider(DEBUG_TYPE, {
      resolveDebugConfigurationWithSubstitutedVariables: resolveRecording,
    }),
    // VS Code stops asking which debugger to use once one was chosen for a file. This list it always offers.
    vscode.debug.registerDebugConfigurationProvider(
      DEBUG_TYPE,
      { provideDebugConfigurations: () => [recordingLaunch('${file}'), DEFAULT_LAUNCH] },
      vscode.DebugConfigurationProviderTriggerKind.Dynamic,
    ),
    vscode.debug.onDidReceiveDebugSessionCustomEvent(showFindings),
  );
}
