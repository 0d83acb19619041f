import * as vscode from 'vscode';
import type { Focus, Tab } from '../../protocol/pages/runs';
import { documentOnDisk, KEEP_HIDDEN, registerCommands } from '../editor';
import { Pages, RUNS_PAGE } from './pages';
import { SummaryReader } from './reader';
import { type RunItem, RunsView } from './view';

const PRINTS_EDITOR = 'graphstep.prints';

/** What a menu passes. The Command Palette passes nothing. */
type Target = vscode.Uri | RunItem | undefined;

const foldersOf = (targets: readonly Target[]): string[] =>
  targets.flatMap((target) => (target instanceof vscode.Uri ? target.fsPath : (target?.folder ?? [])));

function registerEditor(viewType: string, show: (panel: vscode.WebviewPanel, file: string) => void): vscode.Disposable {
  const provider: vscode.CustomReadonlyEditorProvider = {
    openCustomDocument: documentOnDisk,
    resolveCustomEditor: ({ uri }, panel) => show(panel, uri.fsPath),
  };
  return vscode.window.registerCustomEditorProvider(viewType, provider, { webviewOptions: KEEP_HIDDEN });
}

async function openPrintFile(given?: vscode.Uri): Promise<void> {
  const file = given ?? (await vscode.window.showOpenDialog({ title: 'Open Print File' }))?.[0];
  if (file) await vscode.commands.executeCommand('vscode.openWith', file, PRINTS_EDITOR);
}

/** Adds the Runs view and the pages for summaries, lineage and Print files. Nothing is read until one of them is shown. */
export function registerRuns(context: vscode.ExtensionContext): void {
  const reader = new SummaryReader(context);
  const pages = new Pages(context.extensionUri, reader);
  const view = new RunsView(reader);
  const show = (tab?: Tab) => (target: Target, selected?: Target[]) =>
    pages.show(foldersOf(Array.isArray(selected) && selected.length > 0 ? selected : [target]), tab);
  const onFolder = (command: string) => (item: RunItem) =>
    item.folder && vscode.commands.executeCommand(command, vscode.Uri.file(item.folder));
  const commands = {
    'graphstep.showRuns': show(),
    'graphstep.showLineage': show('Lineage'),
    'graphstep.openPrintFile': openPrintFile,
    'graphstep.runs.refresh': () => view.refresh(true),
    'graphstep.runs.replay': onFolder('graphstep.replayDump'),
    'graphstep.runs.findFirstNaN': onFolder('graphstep.findFirstNaN'),
    'graphstep.runs.reveal': onFolder('revealInExplorer'),
  };
  context.subscriptions.push(
    reader,
    view,
    registerCommands(commands),
    registerEditor('graphstep.summary', (panel, file) => pages.showLog(panel, file)),
    registerEditor(PRINTS_EDITOR, (panel, file) => pages.showPrints(panel, file)),
    vscode.window.registerWebviewPanelSerializer(RUNS_PAGE, {
      deserializeWebviewPanel: (panel, saved?: { focus?: Focus }) =>
        Promise.resolve(pages.adopt(panel, saved?.focus ?? { id: '', folders: [] })),
    }),
  );
}
