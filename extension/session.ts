import * as vscode from 'vscode';
import type { ArgumentsOf, BodyOf, CustomCommand, CustomEvents } from '../protocol/adapter';

export const DEBUG_TYPE = 'graphstep';

export const isRecordingLaunch = ({ program, module }: vscode.DebugConfiguration): boolean =>
  program !== undefined || module !== undefined;

/** The debug session that has the focus, if it is a replay. */
export function activeReplay(): vscode.DebugSession | undefined {
  const session = vscode.debug.activeDebugSession;
  return session?.type === DEBUG_TYPE ? session : undefined;
}

/** Whether another debug session has the focus. */
export const isBehind = (session: vscode.DebugSession): boolean =>
  (vscode.debug.activeDebugSession ?? session) !== session;

/** Sends one of the adapter's custom requests. A refusal rejects with the adapter's message. */
export async function request<Command extends CustomCommand>(
  session: vscode.DebugSession,
  command: Command,
  args: ArgumentsOf<Command>,
): Promise<BodyOf<Command>> {
  return (await session.customRequest(command, args)) as BodyOf<Command>;
}

/** Listens for one of the adapter's custom events, from any replay. */
export function onEvent<Name extends keyof CustomEvents>(
  name: Name,
  listener: (session: vscode.DebugSession, body: CustomEvents[Name]) => void,
): vscode.Disposable {
  return vscode.debug.onDidReceiveDebugSessionCustomEvent(({ session, event, body }) => {
    if (session.type === DEBUG_TYPE && event === name) listener(session, body as CustomEvents[Name]);
  });
}

/** Reports that a replay begins again, so that nothing of its last run holds. */
export function onRestart(listener: (session: vscode.DebugSession) => void): vscode.Disposable {
  return vscode.debug.registerDebugAdapterTrackerFactory(DEBUG_TYPE, {
    createDebugAdapterTracker: (session) => ({
      onWillReceiveMessage: ({ command }: { command?: string }) => command === 'restart' && listener(session),
    }),
  });
}

/** Waits until VS Code shows a frame of the replay, and gives that replay. Undefined if it ends first. */
export function whenFrameShown(session?: vscode.DebugSession): Promise<vscode.DebugSession | undefined> {
  const isMeant = (other: vscode.DebugSession) => (session ? other === session : other.type === DEBUG_TYPE);
  return new Promise((resolve) => {
    const settle = (shown?: vscode.DebugSession) => {
      listeners.dispose();
      resolve(shown);
    };
    const listeners = vscode.Disposable.from(
      vscode.debug.onDidChangeActiveStackItem((item) => {
        if (item instanceof vscode.DebugStackFrame && isMeant(item.session)) settle(item.session);
      }),
      vscode.debug.onDidTerminateDebugSession((ended) => isMeant(ended) && settle()),
    );
  });
}
