import * as vscode from 'vscode';
import type { SourcePoint } from '../../protocol/pages/addresses';
import type { GraphRequest, GraphState } from '../../protocol/pages/graph';
import { pageColumn, splitEmptyWindow } from '../columns';
import { KEEP_HIDDEN } from '../editor';
import { onEvent, onRestart } from '../session';
import { servePage } from './bridge';
import { onUserCursor } from './cursor';
import { answerGraphPage } from './editor-requests';
import type { Replays } from './replays';

export const VIEW_TYPE = 'graphstep.graph';

/** The editor tab that holds a replay's graph. There is at most one. */
export class GraphPanel implements vscode.Disposable {
  private panel?: vscode.WebviewPanel;
  private cursor?: SourcePoint;
  /** The last origin trace of each session. */
  private readonly traces = new Map<string, GraphState['trace']>();
  private traceCount = 0;
  private readonly changed = new vscode.EventEmitter<void>();
  private readonly subscriptions: vscode.Disposable;

  constructor(
    private readonly extensionUri: vscode.Uri,
    private readonly replays: Replays,
  ) {
    const update = (cursor: SourcePoint | undefined): void => {
      this.cursor = cursor;
      this.changed.fire();
    };
    this.subscriptions = vscode.Disposable.from(
      this.changed,
      replays.onDidChange(() => update(undefined)),
      onUserCursor(update, { inUnsaved: true }),
      onEvent('graphstep/tracePath', (session, { stops }) => {
        this.traces.set(session.id, { id: ++this.traceCount, stops });
        this.changed.fire();
      }),
      vscode.debug.onDidTerminateDebugSession(({ id }) => this.traces.delete(id)),
      onRestart(({ id }) => this.traces.delete(id)),
    );
  }

  async show(preserveFocus: boolean): Promise<void> {
    await splitEmptyWindow();
    if (this.panel) return this.panel.reveal(undefined, preserveFocus);
    const where = { viewColumn: pageColumn(), preserveFocus };
    // A hidden page is kept, because it could not fetch its picture again once the replay has ended.
    this.adopt(vscode.window.createWebviewPanel(VIEW_TYPE, 'Graph', where, KEEP_HIDDEN));
  }

  /** Takes over a new tab, or one that VS Code has restored. */
  adopt(panel: vscode.WebviewPanel): void {
    this.panel?.dispose();
    this.panel = panel;
    servePage(panel, this.extensionUri, {
      bundle: 'webview',
      state: () => this.state,
      onDidChange: this.changed.event,
      answer: (request: GraphRequest) =>
        answerGraphPage(panel, request, (asked) => this.replays.request(asked), this.replays.session),
    });
    panel.onDidDispose(() => {
      if (this.panel === panel) this.panel = undefined;
    });
  }

  dispose(): void {
    this.subscriptions.dispose();
  }

  private get state(): GraphState {
    const subject = this.replays.state;
    const trace = subject.kind === 'stopped' ? this.traces.get(subject.session) : undefined;
    return { subject, cursor: this.cursor, trace };
  }
}
