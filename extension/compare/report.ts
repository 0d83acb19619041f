/** Export Report: the page of `graphstep report`. */
import path from 'node:path';
import * as vscode from 'vscode';
import { withoutLinks } from '../../protocol/adapter';
import { runCli } from '../run-cli';
import { activeReplay, request } from '../session';
import { chooseRun, folderOf } from './choose-run';

const FLAGS = { baseline: '--baseline', sourceRoot: '--source-root', baselineSourceRoot: '--baseline-source-root' };

/** The run, then the flags: a menu's folder, or the running replay with its baseline, or the user's choice. */
async function subjectOf(target: unknown): Promise<string[] | undefined> {
  const session = activeReplay();
  const isLocal = session && !folderOf(target) && !session.configuration['adapterCommand'];
  const root = isLocal ? (await request(session, 'graphstep/dump', undefined)).root : undefined;
  if (session && root) {
    const flags = Object.entries(FLAGS).flatMap(([attribute, flag]) => {
      const value: unknown = session.configuration[attribute];
      return typeof value === 'string' ? [flag, value] : [];
    });
    return [root, ...flags];
  }
  const run = folderOf(target) ?? (await chooseRun('Export Report', 'Choose the run to report on'));
  return run === undefined ? undefined : [run];
}

async function view(file: vscode.Uri): Promise<void> {
  const html = Buffer.from(await vscode.workspace.fs.readFile(file)).toString();
  const options = { enableFindWidget: true, localResourceRoots: [] };
  const panel = vscode.window.createWebviewPanel(
    'graphstep.exported',
    path.basename(file.fsPath),
    vscode.ViewColumn.Active,
    options,
  );
  panel.webview.html = html;
}

export async function exportReport(cli: string, target: unknown): Promise<void> {
  const subject = await subjectOf(target);
  if (!subject) return;
  const run = vscode.Uri.file(subject[0]!);
  const folder = vscode.workspace.getWorkspaceFolder(run) ?? vscode.workspace.workspaceFolders?.[0];
  const file = await vscode.window.showSaveDialog({
    title: 'Export Report',
    defaultUri: vscode.Uri.joinPath(folder?.uri ?? vscode.Uri.joinPath(run, '..'), 'graphstep-report.html'),
    filters: { HTML: ['html'] },
  });
  if (!file) return;
  if (file.scheme !== 'file') throw new Error('A report can be saved only on the machine that holds the run.');
  const options = { location: vscode.ProgressLocation.Notification, title: 'Writing the report', cancellable: true };
  const written = await vscode.window.withProgress(options, (_, token) => {
    const controller = new AbortController();
    token.onCancellationRequested(() => controller.abort());
    return runCli(cli, ['report', ...subject, '--output', file.fsPath], controller.signal).catch((error: unknown) => {
      if (!controller.signal.aborted) throw error;
    });
  });
  const text = `Wrote ${vscode.workspace.asRelativePath(file)}. It quotes your paths and source, so read it before you share it.`;
  if (written && (await vscode.window.showInformationMessage(withoutLinks(text), 'Open'))) await view(file);
}
