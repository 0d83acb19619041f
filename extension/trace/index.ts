/** The commands that trace a NaN or Inf. */
import * as vscode from 'vscode';
import type { CustomEvents } from '../../debug-adapter/protocol';
import type { TraceLink, TraceReport } from '../../debug-adapter/trace/protocol';
import { DEFAULT_LAUNCH } from '../launch';
import { activeReplay, DEBUG_TYPE, request } from '../session';
import { type Pointed, startOf } from './start';
import { GO_TO_LINK, TraceView } from './view';

function onEvent<Name extends keyof CustomEvents>(
  name: Name,
  listener: (session: vscode.DebugSession, body: CustomEvents[Name]) => void,
): vscode.Disposable {
  return vscode.debug.onDidReceiveDebugSessionCustomEvent(({ session, event, body }) => {
    if (session.type === DEBUG_TYPE && event === name) listener(session, body as CustomEvents[Name]);
  });
}

/** Starts a replay and waits for its first stop. Undefined if the user cancels or the launch fails. */
async function startReplay(dump: vscode.Uri | undefined): Promise<vscode.DebugSession | undefined> {
  const listeners: vscode.Disposable[] = [];
  const stopped = new Promise<vscode.DebugSession | undefined>((resolve) => {
    listeners.push(
      onEvent('graphstep/position', resolve),
      vscode.debug.onDidTerminateDebugSession(({ type }) => type === DEBUG_TYPE && resolve(undefined)),
    );
  });
  try {
    const folder = dump && vscode.workspace.getWorkspaceFolder(dump);
    const launch = { ...DEFAULT_LAUNCH, dump: dump?.fsPath, stopOnEntry: true };
    return (await vscode.debug.startDebugging(folder, launch)) ? await stopped : undefined;
  } finally {
    vscode.Disposable.from(...listeners).dispose();
  }
}

function withProgress(session: vscode.DebugSession, search: Promise<TraceReport | undefined>) {
  const options = { location: vscode.ProgressLocation.Notification, title: 'Tracing NaN and Inf', cancellable: true };
  return vscode.window.withProgress(options, (progress, token) => {
    let done = 0;
    const listener = onEvent('graphstep/traceProgress', (sender, { step, fraction }) => {
      if (sender !== session) return;
      progress.report({ message: `step ${step}`, increment: 100 * (fraction - done) });
      done = fraction;
    });
    token.onCancellationRequested(() => request(session, 'graphstep/cancelTrace', undefined));
    return search.finally(() => void listener.dispose());
  });
}

export function registerTrace(context: vscode.ExtensionContext): void {
  const view = new TraceView();

  async function show(session: vscode.DebugSession, search: Promise<TraceReport | undefined>): Promise<void> {
    const report = await withProgress(session, search);
    if (!report) return;
    view.set(session, report);
    await view.reveal(session);
    if (report.chain.length === 0) void vscode.window.showInformationMessage(report.headline);
  }

  const commands = {
    'graphstep.findFirstNaN': async (dump?: unknown) => {
      const folder = dump instanceof vscode.Uri ? dump : undefined;
      const session = (folder ? undefined : activeReplay()) ?? (await startReplay(folder));
      if (session) await show(session, request(session, 'graphstep/findFirstNaN', undefined));
    },
    'graphstep.traceOrigin': async (pointed: Pointed) => {
      const session = activeReplay();
      if (session) await show(session, request(session, 'graphstep/traceOrigin', await startOf(session, pointed)));
    },
    [GO_TO_LINK]: async ({ at, explanation }: TraceLink) => {
      const session = activeReplay();
      if (session) await request(session, 'graphstep/goToLink', { at, explanation });
    },
  };

  context.subscriptions.push(
    view,
    ...Object.entries(commands).map(([name, run]) => vscode.commands.registerCommand(name, run)),
    onEvent('graphstep/position', (session) => {
      // The session may end before it answers.
      request(session, 'graphstep/traceOfStop', undefined).then(
        (report) => report?.chain && view.set(session, report),
        () => undefined,
      );
    }),
  );
}
