import * as vscode from 'vscode';
import type { FromWebview, SourceRange, ToWebview } from '../../webview/protocol';
import { panelPage } from './page';
import type { Replays } from './replays';

export const VIEW_TYPE = 'graphstep.graph';

/** The editor tab that holds the graph. There is at most one. */
export class GraphPanel {
  private panel?: vscode.WebviewPanel;

  constructor(
    private readonly bundles: vscode.Uri,
    private readonly replays: Replays,
  ) {}

  show(preserveFocus: boolean): void {
    if (this.panel) return this.panel.reveal(undefined, preserveFocus);
    const where = { viewColumn: vscode.ViewColumn.Beside, preserveFocus };
    // A hidden page is kept, because it could not fetch its picture again once the replay has ended.
    this.adopt(vscode.window.createWebviewPanel(VIEW_TYPE, 'Graph', where, { retainContextWhenHidden: true }));
  }

  /** Takes over a new tab, or one that VS Code has restored. */
  adopt(panel: vscode.WebviewPanel): void {
    this.panel?.dispose();
    this.panel = panel;
    const { webview } = panel;
    webview.options = { enableScripts: true, localResourceRoots: [this.bundles] };
    const urlOf = (bundle: string) => webview.asWebviewUri(vscode.Uri.joinPath(this.bundles, bundle)).toString();
    webview.html = panelPage(webview.cspSource, urlOf);
    const subscriptions = vscode.Disposable.from(
      webview.onDidReceiveMessage((message: FromWebview) => this.receive(message)),
      panel.onDidChangeViewState(() => this.sendState()),
      this.replays.onDidChange(() => this.sendState()),
    );
    panel.onDidDispose(() => {
      subscriptions.dispose();
      if (this.panel === panel) this.panel = undefined;
    });
  }

  /** A hidden page has no size to lay the graph out in, so it gets the state when it is shown again. */
  private sendState(): void {
    if (this.panel?.visible) this.send({ type: 'state', state: this.replays.state });
  }

  private send(message: ToWebview): void {
    void this.panel?.webview.postMessage(message);
  }

  private async receive(message: FromWebview): Promise<void> {
    if (message.type === 'ready') return this.sendState();
    try {
      if (message.type === 'reveal') await this.reveal(message.location);
      else this.send({ type: 'reply', id: message.id, body: await this.replays.request(message.request) });
    } catch (error) {
      const text = error instanceof Error ? error.message : String(error);
      if (message.type === 'request') this.send({ type: 'failure', id: message.id, message: text });
      else void vscode.window.showErrorMessage(`The node's source could not be opened. ${text}`);
    }
  }

  /** Selects an expression in the code's column, and leaves the focus in the graph. */
  private async reveal({ file, line, column, endLine, endColumn }: SourceRange): Promise<void> {
    const uri = vscode.Uri.file(file);
    const own = this.panel?.viewColumn;
    const editors = vscode.window.visibleTextEditors.filter(({ viewColumn }) => viewColumn && viewColumn !== own);
    const editor = editors.find(({ document }) => document.uri.fsPath === uri.fsPath) ?? editors[0];
    await vscode.window.showTextDocument(uri, {
      viewColumn: editor?.viewColumn ?? (own === vscode.ViewColumn.One ? vscode.ViewColumn.Two : vscode.ViewColumn.One),
      selection: new vscode.Range(line - 1, column, endLine - 1, endColumn),
      preserveFocus: true,
    });
  }
}
