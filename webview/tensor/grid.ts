/** The elements as a table. Only the cells on screen exist, and only those near it are read. */
import { html } from '../dom';
import { paletteOf } from './colours';
import type { Span } from './layout';
import { onDrag, upTo } from './parts';
import type { Cells } from '../../protocol/pages/tensor';
import { Query } from './query';
import { Scroller } from './scroller';
import { type Context, moveCursor, onKeys, pressKey, type Scene, type View } from './view';

const ROW_HEIGHT = 22;
/** The width of a character of the cells' font, with some to spare, and the padding around a cell's text. */
const CHARACTER = 7.3;
const PADDING = 15;
/** Cells are read in aligned blocks, so that most scrolling needs no request. */
const BLOCK = 16;

const holds = ({ first, size }: Span, position: number): boolean => position >= first && position < first + size;

function blocksAround({ first, fitting }: Scroller, count: number): Span {
  const start = Math.max(0, Math.floor(first / BLOCK) - 1) * BLOCK;
  return { first: start, size: Math.min(count, (Math.ceil((first + fitting) / BLOCK) + 1) * BLOCK) - start };
}

interface Page {
  /** Tells the pages of one plane from those of another. */
  readonly plane: string;
  readonly rows: Span;
  readonly columns: Span;
  readonly shape: readonly number[];
  readonly cells: Cells;
}

export class Grid implements View {
  private readonly table = html('div', { class: 'cells' });
  readonly element = html('div', { class: 'grid', role: 'grid', tabindex: 0, 'aria-label': 'Elements' }, this.table);
  readonly query: Query<Page>;
  private readonly down = new Scroller(this.element, 'scrollTop');
  private readonly across = new Scroller(this.element, 'scrollLeft');
  private scene?: Scene;
  private revealed = '';
  /** The longest text so far. Columns never narrow, or they would jitter while scrolling. */
  private characters = 3;
  private header = 0;
  private width = 0;

  constructor(private readonly context: Context) {
    const { element, down, across } = this;
    const { change, redraw } = context;
    this.query = new Query(redraw);
    element.append(down.spacer, across.spacer);
    element.addEventListener('scroll', () => {
      down.follow();
      across.follow();
      redraw();
    });
    const onWheel = (event: WheelEvent): void => {
      if (!down.isCoarse && !across.isCoarse) return;
      event.preventDefault();
      across.wheel(event.deltaX + (event.shiftKey ? event.deltaY : 0));
      down.wheel(event.shiftKey ? 0 : event.deltaY);
      redraw();
    };
    element.addEventListener('wheel', onWheel, { passive: false });
    onKeys(element, (event) => this.scene && pressKey(this.scene, event, down.fitting), change);
    onDrag(this.table, (event, isPress) => {
      const { left, top } = element.getBoundingClientRect();
      const rows = down.first + Math.floor((event.clientY - top) / ROW_HEIGHT) - 1;
      const columns = across.first + Math.floor((event.clientX - left - this.header) / this.width);
      if (this.scene) change(moveCursor(this.scene, { rows, columns }, !isPress || event.shiftKey));
    });
  }

  draw(scene: Scene): void {
    const { layout } = (this.scene = scene);
    const { down, across } = this;
    const [rowCount, columnCount] = [layout.size('rows'), layout.size('columns')];
    const longestLabel = (role: 'rows' | 'columns') =>
      Math.max(layout.label(role, 0).length, layout.label(role, layout.size(role) - 1).length);
    const plane = JSON.stringify([
      layout.roles,
      layout.part({ rows: layout.all('rows'), columns: layout.all('columns') }),
    ]);
    const page = this.query.memo?.value.plane === plane ? this.query.memo.value : undefined;
    for (const text of page?.cells.texts ?? []) this.characters = Math.max(this.characters, text.length);
    const oldWidth = this.width;
    this.header = Math.ceil(Math.max(2, longestLabel('rows')) * CHARACTER) + PADDING;
    this.width = Math.ceil(Math.max(this.characters, longestLabel('columns')) * CHARACTER) + PADDING;
    const wasInView = holds({ first: across.first, size: across.fitting }, layout.at('columns'));
    across.measure(columnCount, this.width, this.header);
    down.measure(rowCount, ROW_HEIGHT, ROW_HEIGHT);

    const cursor = [layout.at('rows'), layout.at('columns'), scene.jumps].join();
    if (cursor !== this.revealed) down.reveal(layout.at('rows'));
    if (cursor !== this.revealed || (wasInView && oldWidth !== this.width)) across.reveal(layout.at('columns'));
    this.revealed = cursor;

    const spans = { rows: blocksAround(down, rowCount), columns: blocksAround(across, columnCount) };
    const region = layout.part(spans);
    this.query.get([plane, spans], async () => {
      const cells = await this.context.ask('cells', { region });
      return { plane, ...spans, shape: region.ranges.map(({ size }) => size), cells };
    });
    this.element.ariaRowCount = String(rowCount + 1);
    this.element.ariaColCount = String(columnCount + 1);
    this.element.setAttribute('aria-activedescendant', 'cursor');
    this.table.style.setProperty('--header', `${this.header}px`);
    this.table.style.setProperty('--cell', `${this.width}px`);
    this.table.replaceChildren(...this.rows(scene, page));
  }

  private rows({ layout, summary }: Scene, page?: Page): HTMLElement[] {
    const visible = ({ first, fitting }: Scroller, count: number) =>
      upTo(Math.min(fitting + 1, count - first)).map((i) => first + i);
    const columns = visible(this.across, layout.size('columns'));
    const { finite } = summary ?? {};
    const palette = finite && paletteOf(finite.min.value, finite.max.value);
    const { selection } = layout;

    const cell = (row: number, column: number): HTMLElement => {
      const isRead = page && holds(page.rows, row) && holds(page.columns, column);
      const offset = isRead
        ? (row - page.rows.first) * layout.stride('rows', page.shape) +
          (column - page.columns.first) * layout.stride('columns', page.shape)
        : -1;
      const text = page?.cells.texts[offset] ?? '';
      const isFar = page?.cells.sides?.far[offset];
      const element = html(
        'div',
        {
          role: 'gridcell',
          id: row === layout.at('rows') && column === layout.at('columns') ? 'cursor' : undefined,
          class: isFar === false ? 'close' : /nan|inf/.test(text) ? 'broken' : isFar && 'far',
          'aria-selected': selection && holds(selection.rows, row) && holds(selection.columns, column),
        },
        text,
      );
      const value = parseFloat(text);
      if (palette && isFar !== false && Number.isFinite(value))
        element.style.setProperty('--tint', palette.tint(value));
      return element;
    };
    const heading = (role: 'rows' | 'columns', position: number): HTMLElement =>
      html(
        'div',
        { role: `${role.slice(0, -1)}header`, class: position === layout.at(role) ? 'current' : undefined },
        layout.label(role, position),
      );

    const top = [html('div', { class: 'corner' }), ...columns.map((column) => heading('columns', column))];
    return [
      html('div', { role: 'row' }, ...top),
      ...visible(this.down, layout.size('rows')).map((row) =>
        html(
          'div',
          { role: 'row', 'aria-rowindex': row + 2 },
          heading('rows', row),
          ...columns.map((at) => cell(row, at)),
        ),
      ),
    ];
  }
}
