/** Keeps a replay true to its sources while they are edited. */
import * as vscode from 'vscode';
import { shareBuffers } from './buffers';
import { ChangeMarks, RECORD_AGAIN } from './marks';
import { keepStopMark } from './stop-mark';

export function registerEdits(context: vscode.ExtensionContext): void {
  context.subscriptions.push(
    shareBuffers(),
    new ChangeMarks(),
    vscode.commands.registerCommand(RECORD_AGAIN, async () => (await import('../on-demand')).recordAgain()),
    keepStopMark(),
  );
}
