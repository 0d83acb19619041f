/** A map of layers by steps, coloured by the size of their gradients or of their updates. */
import { interpolateViridis } from 'd3-scale-chromatic';
import type { Layer } from '../../protocol/adapter/timeline';
import { svg } from '../dom';
import { brief, clamp, colourBar } from '../tensor/parts';
import { middle } from './columns';
import { across, type Band, type Canvas, flag, type Frame, gutterLabel } from './plot';
import { lackOf, measuredText, valueOf } from './values';

export type Quantity = 'gradient' | 'update';

/** The scale covers at least this many powers of ten, so that a healthy network looks even. */
const FEWEST_DECADES = 4;
const SHADES = 48;
const ROW = 15;
/** Rows shrink to fit the view below the strip, within these heights, so that a whole network is seen at once. */
const [SHORTEST, TALLEST] = [88, 330];
const ABOVE = 182;

export class LayerMap {
  /** In the order of the forward pass. */
  readonly names: readonly string[];
  private readonly cells: readonly ReadonlyMap<string, Layer>[];
  private readonly low: number;
  private readonly high: number;

  constructor(
    private readonly frame: Frame,
    private readonly quantity: Quantity,
  ) {
    const layers = frame.columns.all.map(({ steps }) => frame.store.data('layers', steps[0]!) ?? []);
    this.cells = layers.map((list) => new Map(list.map((layer) => [layer.name, layer])));
    this.names = [...new Set(layers.flat().map(({ name }) => name))];
    const powers = layers
      .flat()
      .map((layer) => Math.log10(valueOf(layer[quantity]) ?? 0))
      .filter(Number.isFinite);
    this.high = powers.length > 0 ? Math.ceil(powers.reduce((a, b) => Math.max(a, b))) : 0;
    this.low = Math.floor(powers.reduce((a, b) => Math.min(a, b), this.high - FEWEST_DECADES));
  }

  legend(): HTMLElement {
    return colourBar(
      interpolateViridis,
      [this.low, this.high].map((power) => brief(10 ** power, 1)),
    );
  }

  /** The least and the greatest layer of a step, in words. */
  extremes(step: number): string {
    const known = (this.frame.store.data('layers', step) ?? []).flatMap(({ name, [this.quantity]: measured }) => {
      const value = valueOf(measured);
      return value === undefined ? [] : { name, value };
    });
    const broken = known.filter(({ value }) => !Number.isFinite(value));
    if (broken.length > 0) return `NaN or Inf in ${broken.length} of ${known.length} layers`;
    const sorted = known.sort((a, b) => a.value - b.value).map(({ name, value }) => `${brief(value, 2)} in ${name}`);
    return sorted.length > 1 ? `from ${sorted[0]} to ${sorted.at(-1)}` : (sorted[0] ?? '');
  }

  band(canvas: Canvas): Band {
    const { names, cells, quantity } = this;
    const { columns, store } = canvas;
    const row = clamp(Math.floor(clamp(innerHeight - ABOVE, SHORTEST, TALLEST) / names.length), 2, ROW);
    // One path for each shade keeps a large map to a few elements.
    const paths = new Map<number | 'broken', string>();
    const marks: SVGElement[] = [];
    columns.all.forEach((column, i) => {
      const { x, width } = across(canvas, column);
      const seam = Number(width > 12 && row > 6);
      const hasRoom = width >= 9 && row >= 9;
      const isFailed = 'error' in (store.entry('layers', column.steps[0]!) ?? {});
      names.forEach((name, j) => {
        const measured = cells[i]!.get(name)?.[quantity];
        const [value, y] = [valueOf(measured), (j + 0.5) * row];
        if (value === undefined)
          return void ((measured || isFailed) && hasRoom && marks.push(flag(canvas, column, y, 'unknown')));
        const share = clamp((Math.log10(value) - this.low) / (this.high - this.low), 0, 1);
        const shade = Number.isFinite(value) ? Math.round(share * SHADES) : 'broken';
        paths.set(shade, `${paths.get(shade) ?? ''}M${x} ${j * row}h${width - seam}v${row - seam}H${x}z`);
        const ink = {
          class: share > 0.6 ? 'on-light' : 'on-dark',
          x: canvas.x(middle(column)),
          y: y + 3,
          'text-anchor': 'middle',
        };
        if (shade === 'broken' && hasRoom) marks.push(flag(canvas, column, y - seam / 2, 'broken'));
        else if (width >= 44 && row >= 12) marks.push(svg('text', ink, brief(value, 2)));
      });
    });
    const fills = [...paths].map(([shade, d]) =>
      svg(
        'path',
        shade === 'broken'
          ? { d, class: 'cells broken-cells' }
          : { d, class: 'cells', fill: interpolateViridis(shade / SHADES) },
      ),
    );
    const every = Math.ceil(10 / row);
    const labels = names.flatMap((name, j) => (j % every ? [] : gutterLabel(name, (j + 0.5) * row, { keepEnd: true })));
    return {
      name: quantity,
      height: names.length * row + 1,
      shapes: [...fills, ...marks, ...labels],
      tip(column, y) {
        const [name, step] = [names[Math.min(Math.floor(y / row), names.length - 1)]!, column.steps[0]!];
        const measured = cells[columns.all.indexOf(column)]?.get(name)?.[quantity];
        const text = measured ? measuredText(measured) : (lackOf(canvas, 'layers', step) ?? 'not trained here');
        return `${name}${column.steps.length > 1 ? ` in step ${step}` : ''}: ${text}`;
      },
    };
  }
}
