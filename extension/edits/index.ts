/** Keeps a replay true to its sources while they are edited. */
import * as vscode from 'vscode';
import { activeReplay, request } from '../session';
import { shareBuffers } from './buffers';
import { ChangeMarks } from './marks';
import { RECORD_AGAIN, recordAgain } from './record-again';

/** The session may end before it answers. */
function repeatStop(preserveFocusHint: boolean): void {
  const session = activeReplay();
  if (session) request(session, 'graphstep/repeatStop', { preserveFocusHint }).catch(() => undefined);
}

export function registerEdits(context: vscode.ExtensionContext): void {
  context.subscriptions.push(
    shareBuffers(),
    new ChangeMarks(),
    vscode.commands.registerCommand(RECORD_AGAIN, recordAgain),
    // The stop's mark moves with the text, until VS Code draws it anew from the frames that it was given.
    vscode.window.onDidChangeActiveTextEditor(() => repeatStop(true)),
    vscode.debug.onDidChangeActiveStackItem(() => repeatStop(false)),
  );
}
