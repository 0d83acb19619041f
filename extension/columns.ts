/** Which column of editors a source or a page opens in, so that a source never covers a page that follows the replay. */
import * as vscode from 'vscode';

export const BASELINE_SCHEME = 'graphstep-baseline';

const FOLLOWING_PAGES = /graphstep\.(graph|tensor)$/;
const ORDINALS = ['First', 'Second', 'Third', 'Fourth', 'Fifth', 'Sixth', 'Seventh', 'Eighth'];

export function showsPage({ activeTab }: vscode.TabGroup): boolean {
  const input = activeTab?.input;
  if (input instanceof vscode.TabInputText) return input.uri.scheme === BASELINE_SCHEME;
  return input instanceof vscode.TabInputWebview && FOLLOWING_PAGES.test(input.viewType);
}

function sourceGroup(): vscode.TabGroup | undefined {
  const { activeTabGroup, all } = vscode.window.tabGroups;
  return [activeTabGroup, ...all].find((group) => !showsPage(group));
}

/** Where the source is in view already, or else a column with no such page. */
export function sourceColumn(uri: vscode.Uri): vscode.ViewColumn {
  const editor = vscode.window.visibleTextEditors.find(({ document }) => document.uri.toString() === uri.toString());
  return editor?.viewColumn ?? sourceGroup()?.viewColumn ?? vscode.ViewColumn.Beside;
}

/** The column beside the sources. `Beside` would pass over the graph's, which is locked, and open a third. */
export function pageColumn(): vscode.ViewColumn {
  const { activeTabGroup, all } = vscode.window.tabGroups;
  const taken = [activeTabGroup, ...all].find(showsPage);
  return taken?.viewColumn ?? activeTabGroup.viewColumn + 1;
}

/** VS Code opens the source of a stop in the active column. This moves the keyboard out of one that shows such a page. */
export function leavePage(): void {
  if (!showsPage(vscode.window.tabGroups.activeTabGroup)) return;
  const ordinal = ORDINALS[(sourceGroup()?.viewColumn ?? 0) - 1];
  void vscode.commands.executeCommand(`workbench.action.${ordinal ? `focus${ordinal}EditorGroup` : 'newGroupLeft'}`);
}

/** In an empty window, VS Code puts a page in the only column, whichever one it asks for. */
export async function splitEmptyWindow(): Promise<void> {
  const { all } = vscode.window.tabGroups;
  if (all.length === 1 && all[0]!.tabs.length === 0)
    await vscode.commands.executeCommand('vscode.setEditorLayout', { orientation: 0, groups: [{}, {}] });
}
