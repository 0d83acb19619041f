/** Shows the stops of a replay without taking the keyboard. protocol/adapter/stops.ts has the adapter's part. */
import type { DebugProtocol } from '@vscode/debugprotocol';
import * as vscode from 'vscode';
import type { CustomEvents } from '../protocol/adapter';
import { leavePage, sourceColumn } from './columns';
import { DEBUG_TYPE, isBehind, onEvent, request, whenFrameShown } from './session';
import { StopCheck } from './stop-check';
import { StopScreen } from './stop-screen';

type Refocus = () => unknown;

/** Gives the keyboard back to the place whose request is under way, and to the one that caused the last move. */
let asking: Refocus | undefined;
let moved: Refocus | undefined;

let stackMessages = 0;

export const focusView = (view: string) => () => vscode.commands.executeCommand(`${view}.focus`);

const focusConsole = focusView('workbench.panel.repl.view');

/** Runs what may move the replay. Where VS Code cannot be kept from taking the keyboard then, `refocus` takes it back. */
export async function keepingFocus<T>(refocus: Refocus, move: () => Thenable<T>): Promise<T> {
  asking = refocus;
  try {
    return await move();
  } finally {
    if (asking === refocus) asking = undefined;
  }
}

function tracker(session: vscode.DebugSession): vscode.DebugAdapterTracker {
  let typed: number | undefined;
  const check = new StopCheck(new StopScreen(session));
  const listener = vscode.debug.onDidChangeActiveStackItem((item) => {
    if (item instanceof vscode.DebugStackFrame && item.session === session) check.start();
  });
  return {
    onWillReceiveMessage(message: DebugProtocol.EvaluateRequest) {
      check.request(message);
      if (message.command === 'stackTrace') stackMessages++;
      if (message.command === 'evaluate' && message.arguments.context === 'repl') typed = message.seq;
    },
    onDidSendMessage(message: Partial<DebugProtocol.StoppedEvent> & { command?: string; request_seq?: number }) {
      check.message(message);
      if (message.command === 'stackTrace') stackMessages++;
      if (message.request_seq === typed) typed = undefined;
      if (message.event === 'continued') moved = asking ?? (typed === undefined ? undefined : focusConsole);
      if (message.event !== 'stopped' || message.body?.preserveFocusHint) return;
      moved = undefined;
      if (!isBehind(session) && vscode.workspace.getConfiguration('debug').get('focusEditorOnBreak')) leavePage();
    },
    onWillStopSession() {
      listener.dispose();
      check.end();
    },
  };
}

async function showSource(session: vscode.DebugSession, source: DebugProtocol.Source): Promise<void> {
  const uri = vscode.debug.asDebugSourceUri(source, session);
  await vscode.window.showTextDocument(uri, { viewColumn: sourceColumn(uri), preserveFocus: true });
}

export function registerStops(): vscode.Disposable {
  /** Those of every debugger, oldest first. */
  const sessions = new Set<vscode.DebugSession>();
  let showing = Promise.resolve();

  async function show(session: vscode.DebugSession, { source, isExplained }: CustomEvents['graphstep/quietStop']) {
    const refocus = moved;
    const end = (isShown: boolean) => request(session, 'graphstep/endQuietStop', { isShown });
    if (isBehind(session)) return end(true);
    // The one command that shows a frame and leaves the keyboard alone takes the oldest session that has stopped.
    const [oldest = session] = sessions;
    if (oldest !== session) {
      await Promise.all([whenFrameShown(session), end(false)]);
      return void (await refocus?.());
    }
    // Each reading of the call stack replaces its frames, so one that was chosen meanwhile is no longer among them.
    for (let seen; seen !== stackMessages;) {
      seen = stackMessages;
      // A source that cannot be opened is for VS Code to report.
      if (source) await showSource(session, source).catch(() => undefined);
      await vscode.commands.executeCommand('workbench.action.debug.focusProcess');
    }
    // VS Code has asked for the explanation by now, so that is drawn before this is answered.
    await end(true);
    if (isExplained) await refocus?.();
  }

  return vscode.Disposable.from(
    vscode.debug.registerDebugAdapterTrackerFactory(DEBUG_TYPE, { createDebugAdapterTracker: tracker }),
    vscode.debug.onDidStartDebugSession((session) => sessions.add(session)),
    vscode.debug.onDidTerminateDebugSession((session) => sessions.delete(session)),
    onEvent('graphstep/quietStop', (session, stop) => {
      // The session may end before it answers.
      showing = showing.then(() => show(session, stop)).catch(() => undefined);
    }),
  );
}
