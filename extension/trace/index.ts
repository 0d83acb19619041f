/** The commands that trace a NaN or Inf. */
import * as vscode from 'vscode';
import { withoutLinks } from '../../protocol/adapter';
import type { TraceLink, TraceReport } from '../../protocol/adapter/trace';
import { onEditsSettled } from '../edits/settled';
import { registerCommands } from '../editor';
import { activeReplay, onEvent, request } from '../session';
import { replayFor } from '../start-replay';
import { focusView, keepingFocus } from '../stops';
import { type Pointed, startOf } from './start';
import { GO_TO_LINK, TraceView, VIEW } from './view';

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
    if (report.chain.length === 0) void vscode.window.showInformationMessage(withoutLinks(report.headline));
  }

  const commands = {
    'graphstep.findFirstNaN': async (dump?: unknown) => {
      const session = await replayFor(dump);
      if (session) await show(session, request(session, 'graphstep/findFirstNaN', undefined));
    },
    'graphstep.traceOrigin': async (pointed: Pointed) => {
      const session = activeReplay();
      if (session) await show(session, request(session, 'graphstep/traceOrigin', await startOf(pointed)));
    },
    [GO_TO_LINK]: async ({ at, explanation }: TraceLink) => {
      const session = activeReplay();
      if (session)
        await keepingFocus(focusView(VIEW), () => request(session, 'graphstep/goToLink', { at, explanation }));
    },
  };

  context.subscriptions.push(
    view,
    registerCommands(commands),
    onEditsSettled(async (session) => {
      const report = await request(session, 'graphstep/traceAgain', undefined);
      if (report?.chain) view.set(session, report);
    }),
    onEvent('graphstep/position', (session) => {
      // The session may end before it answers.
      request(session, 'graphstep/traceOfStop', undefined).then(
        (report) => report?.chain && view.set(session, report),
        () => undefined,
      );
    }),
  );
}
