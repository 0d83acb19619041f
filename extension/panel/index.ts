import * as vscode from 'vscode';
import { GraphPanel, VIEW_TYPE } from './graph-panel';
import { Replays } from './replays';

/** Adds the graph panel: its command, its opening at a replay's first stop, and its return after a window reload. */
export function registerPanel(context: vscode.ExtensionContext): void {
  const replays = new Replays();
  const panel = new GraphPanel(context.extensionUri, replays);
  context.subscriptions.push(
    replays,
    vscode.commands.registerCommand('graphstep.showGraph', () => panel.show(false)),
    replays.onDidChange(({ firstStop }) => {
      if (firstStop && vscode.workspace.getConfiguration('graphstep').get('openGraphOnStart', true)) panel.show(true);
    }),
    vscode.window.registerWebviewPanelSerializer(VIEW_TYPE, {
      deserializeWebviewPanel: (restored) => Promise.resolve(panel.adopt(restored)),
    }),
  );
}
