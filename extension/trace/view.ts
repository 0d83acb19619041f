/** The NaN Trace view: the last trace of the focused replay, with a click on a link moving the debugger there. */
import * as vscode from 'vscode';
import { withoutLinks } from '../../protocol/adapter';
import type { TraceLink, TraceReport } from '../../protocol/adapter/trace';
import { icon } from '../editor';
import { activeReplay, onRestart } from '../session';

export const VIEW = 'graphstep.trace';
export const GO_TO_LINK = 'graphstep.goToTraceLink';

type Row = vscode.TreeItem & { readonly children?: Row[] };

const ORIGIN_ICON = icon('error', 'problemsErrorIcon.foreground');

const linkRow = (link: TraceLink, iconPath: vscode.ThemeIcon): Row => ({
  label: link.label,
  description: link.description,
  tooltip: [link.name, link.description, link.explanation?.text ?? []].flat().join('\n'),
  iconPath,
  command: { command: GO_TO_LINK, title: 'Go to Link', arguments: [link] },
});

function group(label: string, links: readonly TraceLink[], iconPath: vscode.ThemeIcon): Row[] {
  const children = links.map((link) => linkRow(link, iconPath));
  return links.length > 0 ? [{ label, children, collapsibleState: vscode.TreeItemCollapsibleState.Expanded }] : [];
}

const rowsOf = ({ headline, chain, others, harmless, gaps }: TraceReport): Row[] => [
  ...(chain.length > 0 ? [] : [{ label: headline, tooltip: headline, iconPath: icon('info') }]),
  ...gaps.map((gap) => ({ label: gap, tooltip: gap, iconPath: icon('warning', 'problemsWarningIcon.foreground') })),
  ...chain.map((link, i) => linkRow(link, i === 0 ? ORIGIN_ICON : icon('arrow-small-down'))),
  ...group('Other origins', others, ORIGIN_ICON),
  ...group('Harmless', harmless, icon('pass')),
];

export class TraceView implements vscode.Disposable {
  private readonly traces = new WeakMap<vscode.DebugSession, { rows: Row[]; reason?: string }>();
  private readonly changed = new vscode.EventEmitter<void>();
  private readonly tree = vscode.window.createTreeView<Row>(VIEW, {
    treeDataProvider: {
      onDidChangeTreeData: this.changed.event,
      getTreeItem: (row) => row,
      getChildren: (row) => {
        const session = activeReplay();
        return row ? row.children : session && this.traces.get(session)?.rows;
      },
      // Only rows of the top level are revealed.
      getParent: () => undefined,
    },
  });
  private readonly listeners = vscode.Disposable.from(
    vscode.debug.onDidChangeActiveDebugSession(() => this.draw()),
    onRestart((session) => {
      this.traces.delete(session);
      this.draw();
    }),
  );

  set(session: vscode.DebugSession, report: TraceReport): void {
    this.traces.set(session, { rows: rowsOf(report), reason: report.reason });
    this.draw();
  }

  /** Opens the view, and leaves the keyboard where it is. */
  async reveal(session: vscode.DebugSession): Promise<void> {
    const [first] = this.traces.get(session)?.rows ?? [];
    if (first && session === activeReplay()) await this.tree.reveal(first, { select: false });
  }

  dispose(): void {
    vscode.Disposable.from(this.tree, this.changed, this.listeners).dispose();
  }

  /** A row is cut off at the view's edge, while the message wraps. */
  private draw(): void {
    const session = activeReplay();
    const reason = session && this.traces.get(session)?.reason;
    this.tree.message = reason && withoutLinks(reason);
    this.changed.fire();
  }
}
