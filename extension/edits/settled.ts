import * as vscode from 'vscode';
import { onEvent } from '../session';

const REST_MS = 700;

/** Reports that a replay's sources were edited, once the typing has paused. */
export function onEditsSettled(listener: (session: vscode.DebugSession) => unknown): vscode.Disposable {
  const timers = new Map<vscode.DebugSession, NodeJS.Timeout>();
  const cancel = (session: vscode.DebugSession): void => {
    clearTimeout(timers.get(session));
    timers.delete(session);
  };
  return vscode.Disposable.from(
    new vscode.Disposable(() => [...timers.keys()].forEach(cancel)),
    vscode.debug.onDidTerminateDebugSession(cancel),
    onEvent('graphstep/edited', (session) => {
      cancel(session);
      // The session may end before it answers the listener.
      timers.set(
        session,
        setTimeout(() => void Promise.resolve(listener(session)).catch(() => undefined), REST_MS),
      );
    }),
  );
}
