/** Shows the server's Markdown reports, whose links open lines of files. */
import { randomUUID } from 'node:crypto';
import * as vscode from 'vscode';
import { OPEN_PLACE } from '../../protocol/language';

const STYLE = `
  body { line-height: 1.5; padding-bottom: 2em; }
  table { border-collapse: collapse; }
  th, td { border-bottom: 1px solid var(--vscode-panel-border); padding: 4px 12px 4px 0; text-align: left; vertical-align: top; }
  pre { background: var(--vscode-textCodeBlock-background); padding: 8px; white-space: pre-wrap; overflow-wrap: anywhere; }
  pre code { background: none; color: inherit; padding: 0; }
  summary { cursor: pointer; margin: 4px 0; }`;

export async function openPlace(file: string, line: number): Promise<void> {
  const selection = new vscode.Range(line - 1, 0, line - 1, 0);
  await vscode.window.showTextDocument(vscode.Uri.file(file), { selection, viewColumn: vscode.ViewColumn.One });
}

/** One tab beside the code, which each new report of its kind takes over. */
export class ReportPanel {
  private panel?: vscode.WebviewPanel;

  constructor(
    private readonly title: string,
    /** The commands that its links may run besides opening a place. */
    private readonly commands: readonly string[] = [],
  ) {}

  async show(markdown: string): Promise<void> {
    const body = await vscode.commands.executeCommand<string>('markdown.api.render', markdown);
    if (!this.panel) {
      const options = { enableCommandUris: [OPEN_PLACE, ...this.commands], enableFindWidget: true };
      const where = { viewColumn: vscode.ViewColumn.Two, preserveFocus: true };
      this.panel = vscode.window.createWebviewPanel('graphstep.report', this.title, where, options);
      this.panel.onDidDispose(() => (this.panel = undefined));
    }
    const nonce = randomUUID();
    this.panel.webview.html = `<!DOCTYPE html><html lang="en"><head><meta charset="utf-8">
      <meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'nonce-${nonce}'">
      <style nonce="${nonce}">${STYLE}</style></head><body><main class="report">${body}</main></body></html>`;
    this.panel.reveal(undefined, true);
  }
}
