/** A loss landscape as a map of bands of equal loss, with the path that training took. */
import { scaleLinear } from 'd3-scale';
import { interpolateViridis } from 'd3-scale-chromatic';
import { fromFigure } from '../../protocol/adapter/tensor';
import { type Child, html, svg } from '../dom';
import { NAN_COLOUR, rgbOf } from '../tensor/colours';
import { brief, clamp, upTo } from '../tensor/parts';
import { swatch } from './parts';
import type { LandscapeData } from '../../protocol/pages/runs';

const [WIDTH, HEIGHT, LEFT, TOP, RIGHT, BOTTOM] = [440, 330, 48, 8, 12, 22];
const [MAP_WIDTH, MAP_HEIGHT] = [WIDTH - LEFT - RIGHT, HEIGHT - TOP - BOTTOM];
const BANDS = upTo(16).map((band) => interpolateViridis(band / 15));
/** Pixels of the map to a unit of the drawing. */
const SHARPNESS = 2;

/** The loss between the measured points, at shares of the way across and up. */
function surfaceOf(z: readonly number[], columns: number): (across: number, up: number) => number {
  const rows = z.length / columns;
  const at = (column: number, row: number) => z[Math.min(row, rows - 1) * columns + Math.min(column, columns - 1)]!;
  return (across, up) => {
    const [x, y] = [across * (columns - 1), up * (rows - 1)];
    const [column, row] = [Math.floor(x), Math.floor(y)];
    const along = (line: number) => at(column, line) * (1 + column - x) + at(column + 1, line) * (x - column);
    return along(row) * (1 + row - y) + along(row + 1) * (y - row);
  };
}

function paintBands(z: readonly number[], columns: number, low: number, high: number): HTMLCanvasElement {
  const [width, height] = [MAP_WIDTH * SHARPNESS, MAP_HEIGHT * SHARPNESS];
  const lossAt = surfaceOf(z, columns);
  const [colours, bad] = [BANDS.map(rgbOf), rgbOf(NAN_COLOUR)];
  const image = new ImageData(width, height);
  image.data.fill(255);
  for (let pixel = 0; pixel < width * height; pixel++) {
    const loss = lossAt((pixel % width) / width, 1 - Math.floor(pixel / width) / height);
    const band = clamp(Math.floor((BANDS.length * (loss - low)) / (high - low || 1)), 0, BANDS.length - 1);
    image.data.set(Number.isFinite(loss) ? colours[band]! : bad, 4 * pixel);
  }
  const canvas = html('canvas', { width, height });
  canvas.getContext('2d')?.putImageData(image, 0, 0);
  return canvas;
}

const pointsOf = ({ x, y, z }: LandscapeData['path']) =>
  z
    .map((loss, i) => ({ i, x: fromFigure(x[i] ?? 'nan'), y: fromFigure(y[i] ?? 'nan'), loss: fromFigure(loss) }))
    .filter((point) => Number.isFinite(point.x + point.y));

export function landscapeMap({
  surface,
  path,
  convergence,
  intervals,
  unit = 'step',
  decomposition,
}: LandscapeData): Child[] {
  const z = surface.z.map(fromFigure);
  const finite = z.filter(Number.isFinite).sort((a, b) => a - b);
  const [low = NaN, high = NaN] = [finite[0], finite.at(-1)];
  const ends = (axis: 'x' | 'y') => [surface[axis][0]!, surface[axis].at(-1)!].map(fromFigure);
  const x = scaleLinear(ends('x'), [LEFT, LEFT + MAP_WIDTH]);
  const y = scaleLinear(ends('y'), [TOP + MAP_HEIGHT, TOP]);
  const stops = pointsOf(path);
  const [end] = pointsOf(convergence);
  const labelled = Math.ceil(stops.length / 8);
  const map = svg(
    'svg',
    { viewBox: `0 0 ${WIDTH} ${HEIGHT}`, role: 'img', 'aria-label': 'Loss landscape' },
    svg(
      'foreignObject',
      { x: LEFT, y: TOP, width: MAP_WIDTH, height: MAP_HEIGHT },
      paintBands(z, surface.x.length, low, high),
    ),
    ...x.ticks(5).map((tick) => svg('text', { x: x(tick), y: HEIGHT - 6, 'text-anchor': 'middle' }, brief(tick))),
    ...y.ticks(5).map((tick) => svg('text', { x: LEFT - 6, y: y(tick) + 4, 'text-anchor': 'end' }, brief(tick))),
    svg('polyline', { class: 'route', points: stops.map((stop) => `${x(stop.x)},${y(stop.y)}`).join(' ') }),
    ...stops.map(({ i, loss, ...stop }) =>
      svg(
        'g',
        { class: 'stop', transform: `translate(${x(stop.x)} ${y(stop.y)})` },
        svg('title', {}, `${unit} ${intervals[i] ?? '?'}: loss ${brief(loss)}`),
        svg('circle', { r: 3.5 }),
        i % labelled === 0 && svg('text', { x: 6, y: -6 }, String(intervals[i] ?? '')),
      ),
    ),
    end && svg('circle', { class: 'end', cx: x(end.x), cy: y(end.y), r: 7 }),
  );
  const facts = [
    decomposition && `${decomposition} directions`,
    stops.length > 0 && `the path is by ${unit}`,
    end && `it ends at loss ${brief(end.loss)}`,
    `measured at ${surface.x.length} × ${surface.y.length} points`,
  ];
  return [
    map,
    html('div', { class: 'bands' }, `Loss ${brief(low)} `, ...BANDS.map(swatch), ` ${brief(high)}`),
    finite.length < z.length && html('div', { class: 'warning' }, swatch(NAN_COLOUR), 'The loss is NaN or Inf here'),
    html('div', { class: 'facts muted' }, facts.filter(Boolean).join(' · ')),
  ];
}
