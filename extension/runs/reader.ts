import * as vscode from 'vscode';
import type { Extract, WorkerRequest, WorkerRequests } from '../../protocol/pages/runs';
import { pageColumn } from '../columns';
import { Reader } from '../tensor/reader';
import { NPY_EDITOR } from '../tensor/tabs';

const GRAPH_EDITOR = 'graphstep.graphFile';

/** The process that reads summaries. It starts with the first request. */
export class SummaryReader extends Reader<WorkerRequest> {
  constructor(private readonly context: vscode.ExtensionContext) {
    super(context.asAbsolutePath('dist/summary.worker.js'), 'summaries');
  }

  request<Kind extends keyof WorkerRequests>(
    kind: Kind,
    args: WorkerRequests[Kind]['arguments'],
  ): Promise<WorkerRequests[Kind]['reply']> {
    return this.ask({ kind, arguments: args } as WorkerRequest) as Promise<WorkerRequests[Kind]['reply']>;
  }

  /** Shows a tensor in the tensor viewer, or a graph in the graph viewer. */
  async open(what: Extract): Promise<void> {
    const scratch = vscode.Uri.joinPath(this.context.globalStorageUri, 'extracts').fsPath;
    const file = vscode.Uri.file(await this.request('extract', { what, scratch }));
    const editor = what.kind === 'graph' ? GRAPH_EDITOR : NPY_EDITOR;
    await vscode.commands.executeCommand('vscode.openWith', file, editor, pageColumn());
  }
}

export const workspaceRoots = (): string[] =>
  vscode.workspace.workspaceFolders?.flatMap(({ uri }) => (uri.scheme === 'file' ? uri.fsPath : [])) ?? [];

const POLL_MILLISECONDS = 2000;

/** Fires every few seconds while anyone listens. Watchers would miss what another machine writes to a shared disk. */
export const onPoll: vscode.Event<void> = (listener) => {
  const timer = setInterval(listener, POLL_MILLISECONDS);
  return new vscode.Disposable(() => clearInterval(timer));
};
