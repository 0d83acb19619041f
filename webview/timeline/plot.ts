/** A chart over the steps. It draws the axis, the gaps and the replay's step, and handles the pointer and the keys. */
import { html, svg } from '../dom';
import { clamp, onDrag } from '../tensor/parts';
import { type Column, type Columns, middle, type Stretch, stepsText } from './columns';
import type { Store } from './store';

/** The room for labels left of the columns, right of them, and above them. */
export const GUTTER = 132;
const RIGHT = 12;
const AXIS = 18;
const SHORTEST_DRAG = 6;

export interface Frame {
  readonly store: Store;
  readonly columns: Columns;
  /** The step that the replay is at. */
  readonly current?: number;
}

/** What a band is given to draw in. Its own top is at 0. */
export interface Canvas extends Frame {
  readonly x: (position: number) => number;
}

/** One row of a chart. */
export interface Band {
  readonly name: string;
  readonly height: number;
  readonly shapes: readonly SVGElement[];
  /** What the band holds in a column, at a height within it. */
  tip(column: Column, y: number): string | undefined;
  /** The step of a column that a click should go to, if one stands out. */
  notable?(column: Column): number | undefined;
}

export interface Actions {
  goTo(step: number): void;
  /** Moves by a number of dumped steps. */
  move(steps: number): void;
  zoom(first: number, last: number): void;
}

export const across = ({ x }: Canvas, { from, to }: Stretch) => ({ x: x(from), width: x(to) - x(from) });

/** A name in the gutter, cut to fit. The end of a layer's name tells most, and the start of anything else. */
export function gutterLabel(text: string, y: number, { room = 21, keepEnd = false, className = 'name' } = {}) {
  const cut = keepEnd ? `…${text.slice(1 - room)}` : `${text.slice(0, room - 1)}…`;
  return svg('text', { class: className, x: 12, y: y + 3.5 }, svg('title', {}, text), text.length > room ? cut : text);
}

/** The sign of a NaN or an infinity, or of a step that could not be read. */
export function flag(canvas: Canvas, column: Column, y: number, kind: 'broken' | 'unknown'): SVGElement {
  const x = canvas.x(middle(column));
  if (kind === 'unknown') return svg('text', { class: kind, x, y: y + 3.5, 'text-anchor': 'middle' }, '?');
  return svg('path', { class: kind, d: `M${x - 3.5} ${y - 3.5}l7 7m0 -7l-7 7` });
}

export class Plot {
  private readonly picture = svg('svg', { 'aria-hidden': true });
  private readonly brush = html('div', { class: 'brush', hidden: '' });
  readonly element = html('div', { class: 'plot', role: 'slider', tabindex: 0 }, this.picture, this.brush);
  private bands: readonly Band[] = [];
  private columns?: Columns;
  private pressed?: number;

  constructor(
    label: string,
    private readonly tooltip: HTMLElement,
    private readonly actions: Actions,
  ) {
    const { element, brush } = this;
    element.ariaLabel = label;
    onDrag(element, (event, isPress) => {
      const { x } = this.pointOf(event);
      if (isPress) this.pressed = x >= GUTTER ? x : undefined;
      const start = this.pressed ?? x;
      brush.hidden = Math.abs(x - start) < SHORTEST_DRAG;
      Object.assign(brush.style, { left: `${Math.min(x, start)}px`, width: `${Math.abs(x - start)}px` });
    });
    element.addEventListener('pointerup', (event) => this.release(event));
    element.addEventListener('pointermove', (event) => this.explain(event));
    element.addEventListener('pointerleave', () => (tooltip.hidden = true));
    element.addEventListener('keydown', (event) => {
      const steps = { ArrowLeft: -1, ArrowRight: 1, PageUp: -10, PageDown: 10, Home: -Infinity, End: Infinity }[
        event.key
      ];
      if (!steps) return;
      event.preventDefault();
      actions.move(steps);
    });
  }

  draw(frame: Frame, bandsOf: (canvas: Canvas) => Band[]): void {
    const { columns, current } = frame;
    const canvas: Canvas = { ...frame, x: (position) => GUTTER + position * this.span };
    this.columns = columns;
    this.bands = bandsOf(canvas);
    let height = AXIS;
    const groups = this.bands.map((band) => {
      const top = height;
      height += band.height;
      return svg('g', { 'data-band': band.name, transform: `translate(0 ${top})` }, ...band.shapes);
    });
    const whole = (name: string, stretch: Stretch, y: number) =>
      svg('rect', { class: name, ...across(canvas, stretch), y, height: height - y - 0.5 });
    const here = columns.of(current);
    this.picture.setAttribute('height', String(height));
    this.picture.replaceChildren(
      ...columns.gaps.map((gap) => whole('gap', gap, AXIS)),
      ...groups,
      ...this.axis(canvas, here),
      ...(here ? [whole('here', here, 0.5)] : []),
    );
    const { element } = this;
    [element.ariaValueMin, element.ariaValueMax] = [String(columns.steps[0]), String(columns.steps.at(-1))];
    element.ariaValueNow = String(current ?? columns.steps[0]);
  }

  private get span(): number {
    return Math.max(1, this.element.clientWidth - GUTTER - RIGHT);
  }

  /** Numbers as many columns as have room, at a round stride. */
  private axis(canvas: Canvas, here?: Column): SVGElement[] {
    const { columns, current, x } = canvas;
    const room = String(columns.steps.at(-1)).length * 6 + 12;
    const stride = [1, 2, 5, 10, 20, 50].find((each) => (each * this.span) / columns.all.length >= room * 1.3) ?? 100;
    const isClear = (column: Column) => !here || Math.abs(x(middle(column)) - x(middle(here))) >= room;
    const label = (column: Column, step?: number, className?: string) =>
      svg('text', { class: className, x: x(middle(column)), y: 12, 'text-anchor': 'middle' }, String(step));
    return [
      svg('text', { x: 12, y: 12 }, 'step'),
      ...columns.all.flatMap((column, i) =>
        i % stride === 0 && isClear(column) ? label(column, column.steps[0]) : [],
      ),
      ...columns.all.flatMap((column) =>
        column.lacking ? svg('rect', { class: 'gap', ...across(canvas, column), y: AXIS - 4, height: 4 }) : [],
      ),
      ...(here ? [label(here, current, 'current')] : []),
    ];
  }

  private pointOf({ clientX, clientY }: PointerEvent) {
    const { left, top } = this.element.getBoundingClientRect();
    let y = clientY - top - AXIS;
    const band = y < 0 ? undefined : this.bands.find(({ height }) => y < height || void (y -= height));
    return { x: clientX - left, position: (clientX - left - GUTTER) / this.span, band, y };
  }

  private release(event: PointerEvent): void {
    const { pressed, columns } = this;
    const isDrag = !this.brush.hidden;
    this.pressed = undefined;
    this.brush.hidden = true;
    if (pressed === undefined || !columns) return;
    const { position, band } = this.pointOf(event);
    const [start, end] = [columns.at((pressed - GUTTER) / this.span), columns.at(position)];
    if (isDrag && start !== end) {
      const steps = [...start.steps, ...end.steps];
      return this.actions.zoom(Math.min(...steps), Math.max(...steps));
    }
    if (!columns.gapAt(position)) this.actions.goTo(band?.notable?.(end) ?? end.steps[0]!);
  }

  private explain(event: PointerEvent): void {
    const { tooltip, columns } = this;
    const { position, band, y } = this.pointOf(event);
    tooltip.hidden = !columns || position < 0 || position > 1;
    if (!columns || tooltip.hidden) return;
    const [gap, column] = [columns.gapAt(position), columns.at(position)];
    const lacking = column.lacking ? `, of which ${column.lacking} are not in the dump` : '';
    const heading = gap ? stepsText(gap.first, gap.last) : stepsText(column.steps[0]!, column.steps.at(-1)!) + lacking;
    tooltip.replaceChildren(
      html('strong', {}, heading),
      html('div', {}, gap ? 'Not in the dump' : band?.tip(column, y)),
    );
    const fit = (at: number, size: number, room: number) =>
      clamp(at + 14 + size > room ? at - 10 - size : at + 14, 0, room);
    tooltip.style.left = `${fit(event.clientX, tooltip.offsetWidth, innerWidth)}px`;
    tooltip.style.top = `${fit(event.clientY, tooltip.offsetHeight, innerHeight)}px`;
  }
}
