/** The hits of Check Whole Run, by step and line. */
import path from 'node:path';
import * as vscode from 'vscode';
import { groupBy } from '../../analyzer/common/collections';
import { counted } from '../../analyzer/common/text';
import type { FileRange } from '../../protocol/adapter/edits';
import type { CheckedStep, CheckSummary, ListedHit } from '../../protocol/adapter/watch';
import { icon } from '../editor';

export const VIEW = 'graphstep.hits';
export const GO_TO_HIT = 'graphstep.goToHit';

/** A busy check would otherwise redraw the tree for every step. */
const REDRAW_MS = 300;

const { Collapsed, Expanded, None } = vscode.TreeItemCollapsibleState;

interface Row extends vscode.TreeItem {
  readonly children?: () => Row[];
}

const note = (text: string): Row => ({ label: text, tooltip: text, iconPath: icon('question') });

const lineLabel = ({ file, line }: ListedHit): string => (file ? `${path.basename(file)}:${line}` : 'No line');

const goTo = (hit: ListedHit): vscode.Command => ({ command: GO_TO_HIT, title: 'Go to Hit', arguments: [hit] });

function hitRow(hit: ListedHit): Row {
  const { title, detail, advice, harmless } = hit;
  return {
    label: title,
    description: detail.split('\n')[0],
    tooltip: [title, detail, harmless ? undefined : advice].filter(Boolean).join('\n'),
    iconPath: harmless ? icon('info') : icon('warning', 'list.warningForeground'),
    command: goTo(hit),
  };
}

function lineRows(hits: readonly ListedHit[]): Row[] {
  const lines = [...groupBy(hits, ({ pass, file, line, instance }) => `${pass} ${file}:${line} ${instance}`).values()];
  return lines.map((group, i) => ({
    label: lineLabel(group[0]!),
    description: [group[0]!.instance, group[0]!.pass, [...new Set(group.map(({ title }) => title))].join(', ')]
      .filter(Boolean)
      .join(' · '),
    collapsibleState: i === 0 ? Expanded : Collapsed,
    children: () => group.map(hitRow),
  }));
}

export class HitsView implements vscode.TreeDataProvider<Row>, vscode.Disposable {
  private readonly changed = new vscode.EventEmitter<undefined>();
  readonly onDidChangeTreeData = this.changed.event;
  private readonly view = vscode.window.createTreeView(VIEW, { treeDataProvider: this, showCollapseAll: true });
  private steps: CheckedStep[] = [];
  private stepsChecked = 0;
  private summary?: CheckSummary;
  private timer?: NodeJS.Timeout;

  clear(message?: string): void {
    [this.steps, this.stepsChecked, this.summary] = [[], 0, undefined];
    this.view.message = message;
    this.redraw();
  }

  add(step: CheckedStep): void {
    this.stepsChecked++;
    if (step.hits.length + step.count + step.unchecked.length === 0) return;
    this.steps.push(step);
    this.timer ??= setTimeout(() => this.redraw(), REDRAW_MS);
  }

  finish(summary: CheckSummary): void {
    this.summary = summary;
    const count = this.steps.reduce((sum, step) => sum + step.count, 0);
    const isPartial = this.gaps().length > 0;
    const found = count > 0 ? counted(count, 'hit') : `No hits${isPartial ? ' in what could be tested' : ''}`;
    const steps = counted(this.stepsChecked, 'step') + (summary.severalRanks ? ' of all ranks' : '');
    this.view.message = summary.cancelled ? `${found}. Cancelled after ${steps}.` : `${found}. Checked ${steps}.`;
    this.redraw();
  }

  /** Moves each hit to where `follow` says that its line stands now. */
  async relocate(follow: (ranges: FileRange[]) => Promise<readonly FileRange[]>): Promise<void> {
    const hits = this.steps.flatMap((step) => step.hits).filter(({ ranAt }) => ranAt);
    if (hits.length === 0) return;
    const places = await follow(hits.map(({ ranAt }) => ranAt!));
    places.forEach(({ file, line }, i) => Object.assign(hits[i]!, { file, line }));
    this.redraw();
  }

  getTreeItem(row: Row): vscode.TreeItem {
    return row;
  }

  getChildren(row?: Row): Row[] {
    if (row) return row.children?.() ?? [];
    const apart = (label: string, description: string, rows: Row[]): Row[] =>
      rows.length > 0 ? [{ label, description, collapsibleState: Collapsed, children: () => rows }] : [];
    return [
      ...this.stepRows(false),
      ...apart('Harmless', 'NaN or Inf that is masked away', this.stepRows(true)),
      ...apart('Not tested', counted(this.gaps().length, 'note'), this.gaps().map(note)),
    ];
  }

  dispose(): void {
    clearTimeout(this.timer);
    this.view.dispose();
    this.changed.dispose();
  }

  private stepLabel({ step, rank }: CheckedStep): string {
    return `Step ${step}${this.summary?.severalRanks || rank !== 0 ? `, rank ${rank}` : ''}`;
  }

  private stepRows(harmless: boolean): Row[] {
    const rows = this.steps.flatMap((step): Row[] => {
      const hits = step.hits.filter((hit) => Boolean(hit.harmless) === harmless);
      const count = harmless ? hits.length : step.count;
      if (count === 0) return [];
      const rest =
        count > hits.length ? [{ label: `${count - hits.length} more, not listed`, collapsibleState: None }] : [];
      const children = () => [...lineRows(hits), ...rest];
      return [
        { label: this.stepLabel(step), description: counted(count, 'hit'), collapsibleState: Collapsed, children },
      ];
    });
    if (rows[0]) rows[0].collapsibleState = Expanded;
    return rows;
  }

  /** Each cause once, with the first step that had it. */
  private gaps(): string[] {
    const all = this.steps.flatMap((step) => step.unchecked.map((text) => ({ step, text })));
    const causes = [...groupBy(all, ({ text }) => text)].map(([text, [first, ...others]]) => {
      return `${this.stepLabel(first!.step)}${others.length > 0 ? ` and ${others.length} more` : ''}: ${text}`;
    });
    return [...(this.summary?.problems ?? []), ...causes];
  }

  private redraw(): void {
    clearTimeout(this.timer);
    this.timer = undefined;
    this.changed.fire(undefined);
  }
}
