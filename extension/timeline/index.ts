/** The view that shows every step of a replay. */
import * as vscode from 'vscode';
import type { Subject } from '../../protocol/adapter/tensor';
import type { RequestOf } from '../../protocol/pages';
import type { TimelineRequests, TimelineState } from '../../protocol/pages/timeline';
import { KEEP_HIDDEN } from '../editor';
import { servePage } from '../panel/bridge';
import { DEBUG_TYPE } from '../session';
import { focusView, keepingFocus } from '../stops';
import type { Current } from '../tensor/current';

const VIEW = 'graphstep.timeline';

export const showTimeline = focusView(VIEW);

/** Holding back a request keeps a hidden page from reading the whole run. */
function whenVisible(view: vscode.WebviewView): Promise<void> {
  return new Promise((resolve) => {
    if (view.visible) return resolve();
    const listener = view.onDidChangeVisibility(() => resolve(void listener.dispose()));
  });
}

export function registerTimeline(
  extensionUri: vscode.Uri,
  current: Current,
  viewTensor: (subject: Subject) => void,
): vscode.Disposable {
  const changed = new vscode.EventEmitter<void>();
  let version = 0;
  const refresh = (): void => {
    version++;
    changed.fire();
  };

  async function answer(view: vscode.WebviewView, request: RequestOf<TimelineRequests>): Promise<unknown> {
    if (request.kind === 'goToStep')
      return keepingFocus(showTimeline, () => current.ask('graphstep/goToStep', request.arguments));
    if (request.kind === 'viewTensor') return current.subject && viewTensor(current.subject);
    await whenVisible(view);
    return current.ask('graphstep/timeline', request);
  }

  const resolveWebviewView = (view: vscode.WebviewView): void =>
    servePage(view, extensionUri, {
      bundle: 'timeline',
      state: (): TimelineState => ({
        replay: current.place,
        session: current.sessionId,
        subject: current.subject,
        version,
      }),
      onDidChange: changed.event,
      answer: (request: RequestOf<TimelineRequests>) => answer(view, request),
    });

  return vscode.Disposable.from(
    changed,
    current.onDidSelect(refresh),
    current.onDidMove(refresh),
    // The editor has no event for exception filters and data breakpoints, but the adapter answers when they change.
    vscode.debug.registerDebugAdapterTrackerFactory(DEBUG_TYPE, {
      createDebugAdapterTracker: () => ({
        onDidSendMessage({ command = '' }: { command?: string }) {
          if (command.endsWith('Breakpoints')) refresh();
        },
      }),
    }),
    vscode.commands.registerCommand('graphstep.showTimeline', showTimeline),
    vscode.window.registerWebviewViewProvider(VIEW, { resolveWebviewView }, { webviewOptions: KEEP_HIDDEN }),
  );
}
