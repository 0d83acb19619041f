import * as vscode from 'vscode';
import { once } from '../../analyzer/common/collections';
import { COMPARE_STAGES, IR_LANGUAGE, OPEN_PLACE } from '../../protocol/language';
import { registerCommands } from '../editor';
import { registerListings } from './listings';
import { Server } from './server';

/** An import of MindSpore, or a Cell whose base class comes from another file. */
const GRAPH_CODE = /^[ \t]*(?:(?:import|from)[ \t][^#\n]{0,200}\bmindspore\b|def construct\(\s*self\s*,)/m;
const OTHER_FRAMEWORK = /^[ \t]*(?:import|from)[ \t][^#\n]{0,200}\b(?:torch|tensorflow|keras)/m;

/** Those of commands.ts, which is loaded when one is first run. */
const COMMANDS = [
  OPEN_PLACE,
  COMPARE_STAGES,
  'graphstep.assessMigration',
  'graphstep.explainLog',
  'graphstep.explainSelection',
  'graphstep.explainTerminal',
  'graphstep.explainTerminalSelection',
  'graphstep.clearExplanation',
  'graphstep.filterLog',
  'graphstep.openRdrFolder',
  'graphstep.useIrFolder',
  'graphstep.showIr',
  'graphstep.showIrGraph',
  'graphstep.saveAssessment',
  'graphstep.toggleMigrationHovers',
];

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
  const load = once(async () => (await import('../on-demand')).languageCommands(server));
  const commands = Object.fromEntries(
    COMMANDS.map((name) => [name, async (...args: never[]) => (await load())[name]!(...args)]),
  );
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
