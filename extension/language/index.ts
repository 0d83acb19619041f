import * as vscode from 'vscode';
import { Server } from './server';

/** An import of MindSpore, or a Cell whose base class comes from another file. */
const GRAPH_CODE = /^[ \t]*(?:(?:import|from)[ \t][^#\n]{0,200}\bmindspore\b|def construct\(\s*self\s*,)/m;

function needsServer(document: vscode.TextDocument): boolean {
  const settings = vscode.workspace.getConfiguration('graphstep');
  if (document.languageId !== 'python' || document.uri.scheme !== 'file') return false;
  return settings.get('checks.enabled') === true && GRAPH_CODE.test(document.getText());
}

export function registerLanguage(context: vscode.ExtensionContext): void {
  const server = new Server(context);
  const consider = (documents: readonly vscode.TextDocument[]) => {
    if (!server.isStarted && documents.some(needsServer)) void server.start();
  };
  context.subscriptions.push(
    server,
    vscode.workspace.onDidOpenTextDocument((document) => consider([document])),
    vscode.workspace.onDidChangeTextDocument(({ document }) => consider([document])),
    vscode.workspace.onDidChangeConfiguration(() => consider(vscode.workspace.textDocuments)),
  );
  consider(vscode.workspace.textDocuments);
}
