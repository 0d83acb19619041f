/** The Lineage tab: the table of all runs, what differs between the selected ones, and parallel coordinates. */
import {
  differingColumns,
  filterRows,
  hasLineage,
  keepColumns,
  type Row,
  sortRows,
  type Table,
  usedColumns,
} from '../../analyzer/common/table';
import { type Child, html } from '../dom';
import { messageOf } from '../host';
import { Slot } from '../tensor/parts';
import { parallelCoordinates } from './parallel';
import { filterField, notice, problemList, runBox, runName, swatch } from './parts';
import type { DataRequests } from '../../protocol/pages/runs';
import type { Context, ListedRun, Scene, Settings, View } from './scene';
import { Turns } from './turns';

type Runs = ReadonlyMap<string, ListedRun>;

const cellOf = (cell: Row['cells'][number] | undefined): HTMLElement =>
  html('td', { class: cell?.number === undefined ? undefined : 'number', title: cell?.text }, cell?.text);

const scrolling = (child: Child): HTMLElement => html('div', { class: 'scroll' }, child);

function differences(table: Table, runs: Runs): Child {
  const selected = { ...table, rows: table.rows.filter((row) => hasLineage(row) && runs.get(row.folder)?.isSelected) };
  if (selected.rows.length < 2) return notice('Select two or more runs that have lineage.');
  const rows = differingColumns(selected).map((i) =>
    html(
      'tr',
      {},
      html('th', { scope: 'row' }, table.columns[i]),
      ...selected.rows.map(({ cells }) => cellOf(cells[i])),
    ),
  );
  if (rows.length === 0) return notice('Nothing in the table differs.');
  const heads = selected.rows.map(({ folder }) =>
    html('th', { scope: 'col' }, swatch(runs.get(folder)!.colour), runName(runs.get(folder)!.name)),
  );
  return scrolling(html('table', { class: 'differences' }, html('tr', {}, html('td'), ...heads), ...rows));
}

export class LineageView implements View {
  readonly element: HTMLElement;
  private readonly filter;
  private readonly complaint = html('span', { class: 'muted', role: 'status' });
  private readonly problems = new Slot('problems');
  private readonly table = new Slot('scroll runs');
  private readonly differences = new Slot('');
  private readonly parallel = new Slot('scroll');
  private readonly turns = new Turns((error) => (this.complaint.textContent = messageOf(error)));
  private read?: DataRequests['table']['reply'];
  private scene?: Scene;
  private polls = 0;

  constructor(
    private readonly context: Context,
    { runFilter }: Settings,
  ) {
    this.filter = filterField('Filter runs', 'Filter, such as: adam learningRate<0.1', runFilter, (text) =>
      context.change({ runFilter: text }),
    );
    this.element = html(
      'div',
      { class: 'lineage' },
      html('div', { class: 'controls' }, this.filter, this.complaint),
      this.problems.element,
      this.table.element,
      html('h2', {}, 'What differs between the selected runs'),
      this.differences.element,
      html('h2', {}, 'Parallel coordinates'),
      notice('Click a line to select its run. Drag along an axis of numbers to filter by that range.'),
      this.parallel.element,
    );
  }

  draw(scene: Scene): void {
    this.scene = scene;
    this.paint();
    this.turns.run(this.polls++, async () => {
      this.read = await this.context.host.request('table', { runs: scene.listed });
      this.paint();
    });
  }

  private paint(): void {
    if (!this.scene || !this.read) return;
    const { settings, listed } = this.scene;
    const runs = new Map(listed.map((run) => [run.folder, run]));
    const whole = { ...this.read.table, rows: this.read.table.rows.filter(({ folder }) => runs.has(folder)) };
    const column = Math.max(0, whole.columns.indexOf(settings.sort.column));
    const rows = sortRows(this.filtered(whole, settings.runFilter), column, settings.sort.descending);
    const table = keepColumns({ ...whole, rows }, usedColumns(whole));
    // The page itself lists the problems of the selected runs.
    const told = new Set(this.scene.runs.flatMap((run) => run.problems));
    const problems = this.read.problems.filter((problem) => !told.has(problem));
    this.problems.show(problems, () => problemList(problems));
    this.table.show([table, listed, settings.sort], () => [this.tableOf(table, runs, settings)]);
    this.differences.show([whole, listed], () => [differences(whole, runs)]);
    this.parallel.show([table, listed], () => [
      differingColumns(table).length > 0
        ? parallelCoordinates(table, runs, {
            toggle: (run) => this.context.select(run.folder, !run.isSelected),
            narrow: (terms) => this.narrow(terms),
          })
        : notice('They need two runs in the table that differ.'),
    ]);
  }

  private narrow(terms: string): void {
    this.filter.value = `${this.filter.value} ${terms}`.trim();
    this.context.change({ runFilter: this.filter.value });
  }

  /** A filter that cannot be used lets every run through, and says why. */
  private filtered(table: Table, filter: string): readonly Row[] {
    try {
      const rows = filterRows(table, filter);
      Object.assign(this.complaint, { className: 'muted', textContent: `${rows.length} of ${table.rows.length} runs` });
      return rows;
    } catch (error) {
      Object.assign(this.complaint, { className: 'error', textContent: messageOf(error) });
      return table.rows;
    }
  }

  private tableOf({ columns, rows }: Table, runs: Runs, { sort }: Settings): HTMLElement {
    const heads = columns.map((column) => {
      const order = column !== sort.column ? undefined : sort.descending ? 'descending' : 'ascending';
      const button = html('button', { title: `Sort by ${column}` }, column);
      button.addEventListener('click', () =>
        this.context.change({ sort: { column, descending: order === 'ascending' } }),
      );
      return html('th', { scope: 'col', 'aria-sort': order }, button);
    });
    const lines = rows.map(({ folder, cells }) => {
      const { name, colour, isSelected } = runs.get(folder)!;
      const box = runBox(name, isSelected, (isOn) => this.context.select(folder, isOn));
      return html(
        'tr',
        {},
        html('th', { scope: 'row' }, html('label', {}, box, swatch(colour), runName(name))),
        ...cells.slice(1).map(cellOf),
      );
    });
    return html('table', {}, html('thead', {}, html('tr', {}, ...heads)), html('tbody', {}, ...lines));
  }
}
