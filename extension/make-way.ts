/** VS Code gives a new debug session no focus while another is stopped, so a replay takes the place of what runs. */
import * as vscode from 'vscode';
import { withoutLinks } from '../protocol/adapter';
import { DEBUG_TYPE, request } from './session';

async function end(session: vscode.DebugSession): Promise<void> {
  const passed = new Promise<void>((resolve) => {
    const listener = vscode.debug.onDidChangeActiveDebugSession(() => resolve(void listener.dispose()));
  });
  await vscode.debug.stopDebugging(session);
  await passed;
}

async function mayEnd(session: vscode.DebugSession): Promise<boolean> {
  if (session.type === DEBUG_TYPE && !(await request(session, 'graphstep/dump', undefined)).runsScript) return true;
  const question = withoutLinks(`"${session.name}" is still running its program. Stop it, to start another run?`);
  return (await vscode.window.showWarningMessage(question, { modal: true }, 'Stop It')) !== undefined;
}

/** Ends the debug sessions. It asks before it ends a program, and is false if the user declines. */
export async function makeWay(): Promise<boolean> {
  for (let session; (session = vscode.debug.activeDebugSession);) {
    if (!(await mayEnd(session))) return false;
    if (session === vscode.debug.activeDebugSession) await end(session);
  }
  return true;
}
