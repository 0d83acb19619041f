/** The requests of a graph page that the editor answers itself. */
import * as vscode from 'vscode';
import type { SourceRange } from '../../protocol/pages/addresses';
import type { DataRequests, GraphRequest } from '../../protocol/pages/graph';
import type { RequestOf } from '../../protocol/pages';
import { request as send } from '../session';
import { keepingFocus } from '../stops';

const TENSOR_COMMANDS = {
  open: 'graphstep.viewTensor',
  plot: 'graphstep.plotTensor',
  select: 'graphstep.selectTensor',
};
const DEBUG_COMMANDS = { run: 'graphstep.runToNode', watch: 'graphstep.watchNode', trace: 'graphstep.traceOrigin' };

/** Passes the requests about the graph itself on to `ask`. */
export async function answerGraphPage(
  panel: vscode.WebviewPanel,
  request: GraphRequest,
  ask: (request: RequestOf<DataRequests>) => Promise<unknown>,
  session?: vscode.DebugSession,
): Promise<unknown> {
  switch (request.kind) {
    case 'reveal':
      return reveal(await uriOf(request.arguments.file, session), request.arguments, panel.viewColumn);
    case 'copy':
      return vscode.env.clipboard.writeText(request.arguments.text);
    case 'saveSvg':
      return saveSvg(request.arguments.text);
    case 'tensor':
    case 'debug': {
      const { action, at, ...rest } = request.arguments;
      const { rank, step, run } = at;
      const command = { ...TENSOR_COMMANDS, ...DEBUG_COMMANDS }[action];
      await keepingFocus(
        () => panel.reveal(),
        () => vscode.commands.executeCommand(command, { at: { rank, step, run }, ...rest }),
      );
      return undefined;
    }
    default:
      return ask(request);
  }
}

/** An edited line stands in the text that ran, which only the adapter has. */
async function uriOf(file: string, session?: vscode.DebugSession): Promise<vscode.Uri> {
  const source = session && (await send(session, 'graphstep/source', { file }));
  return source?.sourceReference ? vscode.debug.asDebugSourceUri(source, session) : vscode.Uri.file(file);
}

/** Selects an expression in a column other than the graph's own, and leaves the focus in the graph. */
async function reveal(
  uri: vscode.Uri,
  { line, column, endLine, endColumn }: SourceRange,
  own?: vscode.ViewColumn,
): Promise<void> {
  const editors = vscode.window.visibleTextEditors.filter(({ viewColumn }) => viewColumn && viewColumn !== own);
  const editor = editors.find(({ document }) => document.uri.fsPath === uri.fsPath) ?? editors[0];
  await vscode.window.showTextDocument(uri, {
    viewColumn: editor?.viewColumn ?? (own === vscode.ViewColumn.One ? vscode.ViewColumn.Two : vscode.ViewColumn.One),
    selection: new vscode.Range(line - 1, column, endLine - 1, endColumn),
    preserveFocus: true,
  });
}

async function saveSvg(text: string): Promise<void> {
  const folder = vscode.workspace.workspaceFolders?.[0]?.uri;
  const target = await vscode.window.showSaveDialog({
    title: 'Export the Graph as SVG',
    defaultUri: folder && vscode.Uri.joinPath(folder, 'graph.svg'),
    filters: { 'SVG image': ['svg'] },
  });
  if (target) await vscode.workspace.fs.writeFile(target, Buffer.from(text));
}
