import * as vscode from 'vscode';
import { IR_LANGUAGE, OPEN_PLACE } from '../../protocol/language';
import { registerCommands } from '../editor';
import { assessmentCommands } from './assessment';
import { errorCommands } from './errors';
import { irCommands, registerListings } from './ir';
import { openPlace } from './report';
import { Server } from './server';

/** An import of MindSpore, or a Cell whose base class comes from another file. */
const GRAPH_CODE = /^[ \t]*(?:(?:import|from)[ \t][^#\n]{0,200}\bmindspore\b|def construct\(\s*self\s*,)/m;
const OTHER_FRAMEWORK = /^[ \t]*(?:import|from)[ \t][^#\n]{0,200}\b(?:torch|tensorflow|keras)/m;

function needsServer(document: vscode.TextDocument): boolean {
  const settings = vscode.workspace.getConfiguration('graphstep');
  if (document.languageId === IR_LANGUAGE) return true;
  if (document.languageId !== 'python' || document.uri.scheme !== 'file') return false;
  const shows = (setting: string, code: RegExp) => settings.get(setting) === true && code.test(document.getText());
  return shows('checks.enabled', GRAPH_CODE) || shows('migration.hovers', OTHER_FRAMEWORK);
}

export function registerLanguage(context: vscode.ExtensionContext): void {
  const server = new Server(context);
  const consider = (documents: readonly vscode.TextDocument[]) => {
    if (!server.isStarted && documents.some(needsServer)) void server.start();
  };
  const commands = {
    [OPEN_PLACE]: openPlace,
    ...assessmentCommands(server),
    ...errorCommands(server),
    ...irCommands(server),
  };
  context.subscriptions.push(
    server,
    registerListings(server),
    registerCommands(commands),
    vscode.workspace.onDidOpenTextDocument((document) => consider([document])),
    vscode.workspace.onDidChangeTextDocument(({ document }) => consider([document])),
    vscode.workspace.onDidChangeConfiguration(() => consider(vscode.workspace.textDocuments)),
  );
  consider(vscode.workspace.textDocuments);
}
