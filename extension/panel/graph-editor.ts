/** The read-only editor for files that hold graphs. */
import fs from 'node:fs';
import * as vscode from 'vscode';
import type { GraphRequest, GraphState } from '../../protocol/pages/graph';
import { onFileTouched } from '../editor';
import { servePage } from './bridge';
import { onUserCursor } from './cursor';
import { answerGraphPage } from './editor-requests';
import { GraphFile } from './graph-file';

/** A file is read again once it has been left alone for this many milliseconds. */
const SETTLING = 300;

export class GraphEditor {
  constructor(private readonly context: vscode.ExtensionContext) {}

  resolveCustomEditor({ uri }: vscode.CustomDocument, panel: vscode.WebviewPanel): void {
    const script = this.context.asAbsolutePath('dist/graph-file.worker.js');
    const open = () => new GraphFile(script, uri.fsPath, vscode.workspace.getWorkspaceFolder(uri)?.uri.fsPath);
    const subject = () => {
      const status = fs.statSync(uri.fsPath, { throwIfNoEntry: false });
      return { kind: 'file', session: `${status?.size} ${status?.mtimeMs}` } as const;
    };
    let file = open();
    let state: GraphState = { subject: subject() };
    const changed = new vscode.EventEmitter<void>();
    const update = (next: GraphState): void => {
      state = next;
      changed.fire();
    };

    let timer: NodeJS.Timeout | undefined;
    const reload = (): void => {
      clearTimeout(timer);
      timer = setTimeout(() => {
        if (!fs.existsSync(uri.fsPath)) return;
        const now = subject();
        if (state.subject.kind === 'file' && now.session === state.subject.session) return;
        file.dispose();
        file = open();
        update({ subject: now });
      }, SETTLING);
    };
    const subscriptions = vscode.Disposable.from(
      changed,
      onFileTouched(uri, reload),
      onUserCursor((cursor) => update({ ...state, cursor })),
    );
    panel.onDidDispose(() => {
      clearTimeout(timer);
      subscriptions.dispose();
      file.dispose();
    });
    servePage(panel, this.context.extensionUri, {
      bundle: 'webview',
      state: () => state,
      onDidChange: changed.event,
      answer: (request: GraphRequest) =>
        uri.scheme === 'file'
          ? answerGraphPage(panel, request, (asked) => file.ask(asked))
          : Promise.reject(new Error('Only a graph file on a disk can be shown.')),
    });
  }
}
