import * as vscode from 'vscode';
import { KEEP_HIDDEN } from '../editor';
import { whenFrameShown } from '../session';
import { GraphPanel, VIEW_TYPE } from './graph-panel';
import { Replays } from './replays';

/** The first opens binary files by default. The second is a choice for text files. */
const GRAPH_EDITORS = ['graphstep.graphFile', 'graphstep.irGraph'];

/** Adds the graph panel, which opens at a replay's first stop and returns after a reload, and the editor for graph files. */
export function registerPanel(context: vscode.ExtensionContext): void {
  const replays = new Replays();
  const panel = new GraphPanel(context.extensionUri, replays);
  const editor: vscode.CustomReadonlyEditorProvider = {
    openCustomDocument: (uri) => ({ uri, dispose: () => undefined }),
    resolveCustomEditor: async (document, tab) =>
      new (await import('../on-demand')).GraphEditor(context).resolveCustomEditor(document, tab),
  };
  context.subscriptions.push(
    replays,
    panel,
    ...GRAPH_EDITORS.map((viewType) =>
      vscode.window.registerCustomEditorProvider(viewType, editor, {
        webviewOptions: KEEP_HIDDEN,
        supportsMultipleEditorsPerDocument: true,
      }),
    ),
    vscode.commands.registerCommand('graphstep.showGraph', () => panel.show(false)),
    replays.onDidChange(async ({ firstStop }) => {
      if (!firstStop || !vscode.workspace.getConfiguration('graphstep').get('openGraphOnStart', true)) return;
      // The graph goes beside the source, whose column is known only once it is open.
      const session = await whenFrameShown();
      // A comparison needs that room for the baseline's source.
      if (session && session.configuration['baseline'] === undefined) await panel.show(true);
    }),
    vscode.window.registerWebviewPanelSerializer(VIEW_TYPE, {
      deserializeWebviewPanel: (restored) => Promise.resolve(panel.adopt(restored)),
    }),
  );
}
