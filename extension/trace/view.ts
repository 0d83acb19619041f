/** The NaN Trace view: the last trace of the focused replay, with a click on a link moving the debugger there. */
import * as vscode from 'vscode';
import type { TraceLink, TraceReport } from '../../protocol/adapter/trace';
import { icon } from '../editor';
import { activeReplay } from '../session';

const VIEW = 'graphstep.trace';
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
  private readonly rows = new WeakMap<vscode.DebugSession, Row[]>();
  private readonly changed = new vscode.EventEmitter<void>();
  private readonly tree = vscode.window.createTreeView<Row>(VIEW, {
    treeDataProvider: {
      onDidChangeTreeData: this.changed.event,
      getTreeItem: (row) => row,
      getChildren: (row) => {
        const session = activeReplay();
        return row ? row.children : session && this.rows.get(session);
      },
      // Only rows of the top level are revealed.
      getParent: () => undefined,
    },
  });
  private readonly focus = vscode.debug.onDidChangeActiveDebugSession(() => this.changed.fire());

  set(session: vscode.DebugSession, report: TraceReport): void {
    this.rows.set(session, rowsOf(report));
    this.changed.fire();
  }

  /** Opens the view, and leaves the keyboard where it is. */
  async reveal(session: vscode.DebugSession): Promise<void> {
    const [first] = this.rows.get(session) ?? [];
    if (first && session === activeReplay()) await this.tree.reveal(first, { select: false });
  }

  dispose(): void {
    vscode.Disposable.from(this.tree, this.changed, this.focus).dispose();
  }
}
