/** Compare Runs: a replay of one run that stops where it parts from another. */
import * as vscode from 'vscode';
import { withoutLinks } from '../../protocol/adapter';
import { DEFAULT_LAUNCH } from '../launch';
import { request } from '../session';
import { startReplay } from '../start-replay';
import { chooseRun, folderOf, workspaceRuns } from './choose-run';

const TITLE = 'Compare Runs';

const shortName = (run: string): string => vscode.workspace.asRelativePath(run).replace(/^\.graphstep[\\/]/, '');

export async function showComparison(
  baseline: string,
  dump: string,
  name = `${shortName(dump)} against ${shortName(baseline)}`,
): Promise<void> {
  const folder = vscode.workspace.getWorkspaceFolder(vscode.Uri.file(dump));
  const session = await startReplay(folder, { ...DEFAULT_LAUNCH, name, dump, baseline, stopOnEntry: true });
  if (!session) return;
  const options = {
    location: vscode.ProgressLocation.Notification,
    title: withoutLinks(`Comparing ${name}`),
    cancellable: true,
  };
  const result = await vscode.window.withProgress(options, (_, token) => {
    token.onCancellationRequested(() => request(session, 'graphstep/cancelCompare', undefined));
    return request(session, 'graphstep/compare', undefined);
  });
  if (!result) return;
  const show =
    result.verdict === 'couldNotTell' ? vscode.window.showWarningMessage : vscode.window.showInformationMessage;
  void show(withoutLinks(result.text));
}

/** Of two selected runs, the older is the baseline. */
export async function compareRuns(target: unknown, selected: unknown): Promise<void> {
  const both = Array.isArray(selected) ? selected.flatMap((one) => folderOf(one) ?? []) : [];
  if (both.length === 2) {
    const newestFirst = await workspaceRuns();
    const [newer, older] = both.sort((a, b) => newestFirst.indexOf(a) - newestFirst.indexOf(b));
    return showComparison(older!, newer!);
  }
  const dump = folderOf(target) ?? (await chooseRun(TITLE, 'Choose the run to debug'));
  const baseline = dump && (await chooseRun(TITLE, `Choose the baseline for ${shortName(dump)}`, dump));
  if (dump && baseline) await showComparison(baseline, dump);
}
