/** The editor tabs for training runs and for Print files. */
import { randomUUID } from 'node:crypto';
import path from 'node:path';
import * as vscode from 'vscode';
import type { Focus, PageRequest, PrintsState, RunsState, Tab } from '../../protocol/pages/runs';
import { KEEP_HIDDEN } from '../editor';
import { once } from '../../analyzer/common/collections';
import { isWithin } from '../../analyzer/common/paths';
import { servePage } from '../panel/bridge';
import { onPoll, type SummaryReader, workspaceRoots } from './reader';

export const RUNS_PAGE = 'graphstep.runsPage';

/** The workspace, and whichever of the folders lie outside it. */
function rootsFor(folders: readonly string[]): string[] {
  const roots = workspaceRoots();
  return [...roots, ...folders.filter((folder) => !roots.some((root) => isWithin(root, folder)))];
}

export class Pages {
  private readonly replayer = once(async () => new (await import('../on-demand')).StepReplayer(this.reader));
  private readonly refocused = new vscode.EventEmitter<void>();
  /** The one tab that commands open. A file's tab is another. */
  private shared?: { readonly panel: vscode.WebviewPanel; focus: Focus };

  constructor(
    private readonly extensionUri: vscode.Uri,
    private readonly reader: SummaryReader,
  ) {}

  show(folders: readonly string[], tab?: Tab): void {
    const focus = { id: randomUUID(), folders, tab };
    if (!this.shared) {
      const panel = vscode.window.createWebviewPanel(RUNS_PAGE, 'Training Runs', vscode.ViewColumn.Active, KEEP_HIDDEN);
      return this.adopt(panel, focus);
    }
    this.shared.focus = focus;
    this.shared.panel.reveal();
    this.refocused.fire();
  }

  /** Takes over a new tab, or one that VS Code has restored. */
  adopt(panel: vscode.WebviewPanel, focus: Focus): void {
    const shared = (this.shared = { panel, focus });
    panel.onDidDispose(() => this.shared === shared && (this.shared = undefined));
    this.serve(panel, 'runs', () => ({ roots: rootsFor(shared.focus.folders), focus: shared.focus }));
  }

  showLog(panel: vscode.WebviewPanel, file: string): void {
    const folders = [path.dirname(file)];
    const focus = { id: file, folders, tab: file.endsWith('_lineage') ? ('Lineage' as const) : undefined };
    this.serve(panel, 'runs', () => ({ roots: rootsFor(folders), focus }));
  }

  showPrints(panel: vscode.WebviewPanel, file: string): void {
    this.serve(panel, 'prints', () => ({ file }));
  }

  private serve(panel: vscode.WebviewPanel, bundle: string, state: () => RunsState | PrintsState): void {
    servePage(panel, this.extensionUri, {
      bundle,
      state,
      onDidChange: (listener) => vscode.Disposable.from(onPoll(listener), this.refocused.event(listener)),
      answer: async (request: PageRequest) => {
        if (request.kind === 'open') return this.reader.open(request.arguments);
        if (request.kind !== 'replay') return this.reader.ask(request);
        return (await this.replayer()).replay(request.arguments, rootsFor([request.arguments.folder]));
      },
    });
  }
}
