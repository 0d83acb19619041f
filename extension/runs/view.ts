/** The Runs view: the dumps, recordings and summaries of the workspace. It searches only while it is visible. */
import * as vscode from 'vscode';
import type { Listing, RunEntry } from '../../protocol/pages/runs';
import { onPoll, type SummaryReader, workspaceRoots } from './reader';

export type RunItem = vscode.TreeItem & { readonly folder?: string; readonly children?: RunItem[] };

function itemOf({ folder, name }: RunEntry, kind: 'summary' | 'dump', icon: string): RunItem {
  const command =
    kind === 'summary'
      ? { title: 'Show', command: 'graphstep.showRuns', arguments: [vscode.Uri.file(folder)] }
      : undefined;
  const iconPath = new vscode.ThemeIcon(icon);
  return { id: `${kind} ${folder}`, folder, label: name, tooltip: folder, contextValue: kind, iconPath, command };
}

function groupsOf({ summaries, dumps }: Listing): RunItem[] {
  const groups = {
    Summaries: summaries.map((run) => itemOf(run, 'summary', 'graph-line')),
    Recordings: dumps.filter(({ isRecording }) => isRecording).map((run) => itemOf(run, 'dump', 'record')),
    Dumps: dumps.filter(({ isRecording }) => !isRecording).map((run) => itemOf(run, 'dump', 'database')),
  };
  const collapsibleState = vscode.TreeItemCollapsibleState.Expanded;
  return Object.entries(groups)
    .filter(([, children]) => children.length > 0)
    .map(([label, children]) => ({ id: label, label, description: `${children.length}`, collapsibleState, children }));
}

export class RunsView implements vscode.TreeDataProvider<RunItem>, vscode.Disposable {
  private readonly changed = new vscode.EventEmitter<void>();
  readonly onDidChangeTreeData = this.changed.event;
  private readonly view = vscode.window.createTreeView('graphstep.runs', {
    treeDataProvider: this,
    canSelectMany: true,
  });
  private listing?: Promise<Listing>;
  private polling?: vscode.Disposable;
  private isSearching = false;

  constructor(private readonly reader: SummaryReader) {
    this.view.onDidChangeVisibility(() => this.poll());
    this.poll();
  }

  getTreeItem(item: RunItem): RunItem {
    return item;
  }

  async getChildren(item?: RunItem): Promise<RunItem[]> {
    if (item) return item.children ?? [];
    const listing = await (this.listing ??= this.search(false));
    this.view.message = listing.problems.join('\n') || undefined;
    return groupsOf(listing);
  }

  async refresh(afresh: boolean): Promise<void> {
    if (this.isSearching && !afresh) return;
    const [before, now] = await Promise.all([this.listing, this.search(afresh)]);
    if (JSON.stringify(before) === JSON.stringify(now)) return;
    this.listing = Promise.resolve(now);
    this.changed.fire();
  }

  dispose(): void {
    this.polling?.dispose();
    vscode.Disposable.from(this.view, this.changed).dispose();
  }

  private poll(): void {
    this.polling?.dispose();
    this.polling = this.view.visible ? onPoll(() => void this.refresh(false)) : undefined;
  }

  private async search(afresh: boolean): Promise<Listing> {
    this.isSearching = true;
    try {
      return await this.reader.request('list', { roots: workspaceRoots(), afresh });
    } catch (error) {
      return { summaries: [], dumps: [], problems: [(error as Error).message] };
    } finally {
      this.isSearching = false;
    }
  }
}
