/** One page of a tensor's elements, with buttons to turn the pages down and across. */
import { iconButton } from '../controls';
import { html } from '../dom';
import { messageOf } from '../host';
import type { PageWindow, ValuePage } from '../../protocol/pages/details';

const ROWS = 6;
/** The pixels that one number needs, and those that the row labels and margins need. */
const COLUMN_WIDTH = 90;
const RESERVED_WIDTH = 100;

export type Corner = Pick<PageWindow, 'row' | 'column'>;

export class ValueTable {
  private readonly sheet = html('div', { class: 'sheet' });
  private readonly down = new Pager('Rows', ROWS, (row) => void this.show({ ...this.corner, row }));
  private readonly across: Pager;
  readonly element: HTMLElement;
  private corner: Corner = { row: 0, column: 0 };

  constructor(
    width: number,
    private readonly fetch: (window: PageWindow) => Promise<ValuePage>,
  ) {
    const columns = Math.max(2, Math.min(10, Math.floor((width - RESERVED_WIDTH) / COLUMN_WIDTH)));
    this.across = new Pager('Columns', columns, (column) => void this.show({ ...this.corner, column }));
    const pagers = html('div', { class: 'pagers' }, this.down.element, this.across.element);
    this.element = html('div', { class: 'values' }, this.sheet, pagers);
  }

  async show(corner: Corner): Promise<void> {
    this.corner = corner;
    try {
      const page = await this.fetch({ ...corner, rows: this.down.size, columns: this.across.size });
      if (this.corner !== corner) return;
      this.sheet.replaceChildren(page.rows.length > 0 ? table(page) : html('p', { class: 'muted' }, 'No elements.'));
      this.down.show(corner.row, page.totalRows);
      this.across.show(corner.column, page.totalColumns);
    } catch (error) {
      this.sheet.replaceChildren(html('p', { class: 'error' }, messageOf(error)));
    }
  }
}

function table({ columnLabels, rows }: ValuePage): HTMLTableElement {
  const head = html('tr', {}, html('th'), ...columnLabels.map((label) => html('th', { scope: 'col' }, label)));
  const body = rows.map(({ label, cells }) =>
    html(
      'tr',
      {},
      html('th', { scope: 'row' }, label),
      ...cells.map(({ text, finite }) => html('td', { class: finite ? undefined : 'alarming' }, text)),
    ),
  );
  return html('table', {}, html('thead', {}, head), html('tbody', {}, ...body));
}

/** Its buttons outlive each page, so that they keep the keyboard's focus. */
class Pager {
  private readonly range = html('span', { class: 'muted' });
  private readonly previous;
  private readonly next;
  readonly element: HTMLElement;
  private first = 0;

  constructor(
    private readonly axis: 'Rows' | 'Columns',
    readonly size: number,
    turnTo: (first: number) => void,
  ) {
    const [back, on] = axis === 'Rows' ? (['up', 'down'] as const) : (['left', 'right'] as const);
    this.previous = iconButton(back, `Previous ${axis.toLowerCase()}`, () => turnTo(Math.max(0, this.first - size)));
    this.next = iconButton(on, `Next ${axis.toLowerCase()}`, () => turnTo(this.first + size));
    this.element = html('span', { class: 'pager', hidden: true }, this.range, this.previous, this.next);
  }

  show(first: number, total: number): void {
    const end = Math.min(first + this.size, total);
    this.first = first;
    this.element.hidden = first === 0 && end === total;
    this.range.textContent = `${this.axis} ${first}–${end - 1} of ${total.toLocaleString('en')}`;
    this.previous.disabled = first === 0;
    this.next.disabled = end === total;
  }
}
