/** Keeps a replay true to its sources while they are edited. */
import * as vscode from 'vscode';
import { shareBuffers } from './buffers';
import { ChangeMarks } from './marks';
import { RECORD_AGAIN, recordAgain } from './record-again';
import { keepStopMark } from './stop-mark';

export function registerEdits(context: vscode.ExtensionContext): void {
  context.subscriptions.push(
    shareBuffers(),
    new ChangeMarks(),
    vscode.commands.registerCommand(RECORD_AGAIN, recordAgain),
    keepStopMark(),
  );
}
