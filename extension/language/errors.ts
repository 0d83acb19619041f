/** Commands that explain a failure, filter a log, and open what the Running Data Recorder wrote. */
import path from 'node:path';
import * as vscode from 'vscode';
import { LOG_LEVELS, type LogSource } from '../../protocol/language';
import type { Commands } from '../editor';
import { openPlace, ReportPanel } from './report';
import type { Server } from './server';

const NO_RDR =
  'There are no RDR files here. MindSpore 2.0 writes them when a kernel fails, and 2.10 has no RDR: use the launch attribute saveGraphs instead.';

/** What was clicked, or else the selection, the open log, or what the user picks. */
async function chooseLog(clicked?: vscode.Uri, selected?: unknown): Promise<LogSource | undefined> {
  const given =
    Array.isArray(selected) && selected[0] instanceof vscode.Uri ? (selected as vscode.Uri[]) : clicked && [clicked];
  const document = vscode.window.activeTextEditor?.document;
  if (!given && document && /^(log|plaintext|mindspore-ir)$/i.test(document.languageId)) {
    return document.uri.scheme === 'file' && !document.isDirty
      ? { paths: [document.fileName] }
      : { text: document.getText() };
  }
  const uris = given ?? (await vscode.window.showOpenDialog({ title: 'Choose the logs', canSelectMany: true }));
  return uris && { paths: uris.map(({ fsPath }) => fsPath) };
}

/** The selection or all of the text. An extension can get at either only through the clipboard. */
async function terminalText(part: 'selection' | 'all'): Promise<string> {
  const { clipboard } = vscode.env;
  const run = (action: string) => vscode.commands.executeCommand(`workbench.action.terminal.${action}`);
  const saved = await clipboard.readText();
  try {
    await clipboard.writeText('');
    for (const action of part === 'all' ? ['selectAll', 'copySelection', 'clearSelection'] : ['copySelection'])
      await run(action);
    return await clipboard.readText();
  } finally {
    await clipboard.writeText(saved);
  }
}

async function filterLog(server: Server, source: LogSource | undefined): Promise<void> {
  const picked =
    source && (await vscode.window.showQuickPick(LOG_LEVELS.toReversed(), { title: 'Lowest level to show' }));
  const level = LOG_LEVELS.find((one) => one === picked);
  if (!source || !level) return;
  const all = await server.request('graphstep/filterLog', { source, filter: { level } });
  if (all.modules.length === 0)
    return void vscode.window.showInformationMessage(`No record has level ${level} or above.`);
  const modules = await vscode.window.showQuickPick(all.modules, {
    title: 'Modules to show (none for all)',
    canPickMany: true,
  });
  if (!modules) return;
  const { text } = await server.request('graphstep/filterLog', { source, filter: { level, modules } });
  await vscode.window.showTextDocument(await vscode.workspace.openTextDocument({ language: 'log', content: text }));
}

async function openRdr(server: Server, clicked?: vscode.Uri): Promise<void> {
  const options = { title: 'Choose the RDR folder', canSelectFolders: true, canSelectFiles: false };
  const folder = (clicked ?? (await vscode.window.showOpenDialog(options))?.[0])?.fsPath;
  if (!folder) return;
  const files = await server.request('graphstep/rdrFiles', { folder });
  if (files.length === 0) return void vscode.window.showInformationMessage(NO_RDR);
  const items = files.map(({ file, record, content }) => ({
    label: record,
    description: content,
    detail: path.relative(folder, file),
    file,
  }));
  const picked = await vscode.window.showQuickPick(items, { title: 'RDR files', matchOnDetail: true });
  if (picked) await vscode.commands.executeCommand('vscode.open', vscode.Uri.file(picked.file));
}

export function errorCommands(server: Server): Commands {
  const panel = new ReportPanel('Error Report');
  async function explain(source: LogSource | undefined, { latest = false, quiet = false } = {}): Promise<void> {
    if (!source) return;
    const explained = await server.request('graphstep/explain', { source, latest });
    if (!explained) return void (quiet || vscode.window.showInformationMessage('No error was found.'));
    if (explained.place) await openPlace(explained.place.file, explained.place.line);
    await panel.show(explained.report);
  }
  return {
    /** With `quiet`, a log without an error gets no message. */
    'graphstep.explainLog': async (clicked?: vscode.Uri, more?: { quiet?: boolean }) =>
      explain(await chooseLog(clicked, more), { quiet: more?.quiet }),
    'graphstep.explainSelection': () => {
      const editor = vscode.window.activeTextEditor;
      return explain(editor && { text: editor.document.getText(editor.selection) });
    },
    'graphstep.explainTerminal': async () => explain({ text: await terminalText('all') }, { latest: true }),
    // Only a menu can tell whether there is a selection, and VS Code warns of an attempt to copy none.
    'graphstep.explainTerminalSelection': async () =>
      explain({ text: await terminalText('selection') }, { latest: true }),
    'graphstep.clearExplanation': () => server.isStarted && server.request('graphstep/clearExplanation', {}),
    'graphstep.filterLog': async (clicked?: vscode.Uri, selected?: unknown) =>
      filterLog(server, await chooseLog(clicked, selected)),
    'graphstep.openRdrFolder': (clicked?: vscode.Uri) => openRdr(server, clicked),
  };
}
