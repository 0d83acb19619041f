import * as vscode from 'vscode';
import type { PanelRequest, SourceRange } from '../../webview/graph/protocol';
import { servePage } from './bridge';
import type { Replays } from './replays';

export const VIEW_TYPE = 'graphstep.graph';

/** The editor tab that holds the graph. There is at most one. */
export class GraphPanel {
  private panel?: vscode.WebviewPanel;

  constructor(
    private readonly extensionUri: vscode.Uri,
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
    const { replays } = this;
    servePage(panel, this.extensionUri, {
      bundle: 'webview',
      state: () => replays.state,
      onDidChange: replays.onDidChange,
      answer: (request: PanelRequest) =>
        request.kind === 'reveal' ? this.reveal(request.arguments as SourceRange) : replays.request(request),
    });
    panel.onDidDispose(() => {
      if (this.panel === panel) this.panel = undefined;
    });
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
