/** A line chart as inline SVG, which shows without scripts. */
import { scaleLinear } from 'd3-scale';
import { schemeTableau10 } from 'd3-scale-chromatic';
import { line } from 'd3-shape';
import { formatNumber } from '../../analyzer/tensor';
import { markup, type Part } from './markup';

const [WIDTH, HEIGHT, LEFT, RIGHT, TOP, BOTTOM] = [520, 240, 64, 16, 20, 26];
export const COLUMNS = WIDTH - LEFT - RIGHT;
const MOST_DOTS = 60;

export interface Series {
  readonly name: string;
  /** Chooses the colour, so that a run has the same in every chart. */
  readonly number: number;
  readonly points: readonly (readonly [step: number, value: number])[];
}

function extent(values: readonly number[]): [number, number] {
  const [low, high] = [
    values.reduce((a, b) => Math.min(a, b), Infinity),
    values.reduce((a, b) => Math.max(a, b), -Infinity),
  ];
  if (low < high) return [low, high];
  const margin = Math.abs(low) / 10 || 1;
  return low === high ? [low - margin, low + margin] : [0, 1];
}

const isFinitePoint = ([, value]: readonly [number, number]): boolean => Number.isFinite(value);

function legend({ name, points }: Series, colour: string): Part {
  const [step, value] = points.at(-1)!;
  const bad = points.find((point) => !isFinitePoint(point));
  const note = bad && `; first ${formatNumber(bad[1])} at step ${bad[0]}`;
  return markup`<div><span style="color: ${colour}">●</span> ${name}: ${formatNumber(value, 'float32')} at step ${step}${note}</div>`;
}

/** NaN and infinity are crosses along the top. */
export function chart(title: string, all: readonly Series[]): Part {
  const points = all.flatMap((series) => series.points);
  const finite = points.filter(isFinitePoint).map(([, value]) => value);
  const x = scaleLinear(extent(points.map(([step]) => step)), [LEFT, WIDTH - RIGHT]);
  const y = scaleLinear(extent(finite), [HEIGHT - BOTTOM, TOP]).nice();
  const across = (step: number): number => Number(x(step).toFixed(1));
  const up = (value: number): number => Number(y(value).toFixed(1));
  const colourOf = ({ number }: Series): string => schemeTableau10[number % schemeTableau10.length]!;
  const label = y.tickFormat(5, '~g');
  const axes = [
    y
      .ticks(5)
      .map(
        (tick) =>
          markup`<line x1="${LEFT}" x2="${WIDTH - RIGHT}" y1="${up(tick)}" y2="${up(tick)}"/><text x="${LEFT - 6}" y="${up(tick) + 4}" text-anchor="end">${label(tick)}</text>`,
      ),
    x
      .ticks(6)
      .filter(Number.isInteger)
      .map((tick) => markup`<text x="${across(tick)}" y="${HEIGHT - 8}" text-anchor="middle">${tick}</text>`),
  ];
  const lines = all.map((series) => {
    const drawn = series.points
      .filter(isFinitePoint)
      .map(([step, value]): [number, number] => [across(step), up(value)]);
    const dots =
      drawn.length <= MOST_DOTS &&
      drawn.map(([cx, cy]) => markup`<circle cx="${cx}" cy="${cy}" r="2.5" fill="${colourOf(series)}"/>`);
    return markup`<path d="${line()(drawn) ?? ''}" fill="none" stroke="${colourOf(series)}" stroke-width="1.5"/>${dots}`;
  });
  const marks = [...new Set(points.filter((point) => !isFinitePoint(point)).map(([step]) => Math.round(x(step))))].map(
    (at, i) =>
      markup`${i === 0 && markup`<line class="bad" x1="${at}" x2="${at}" y1="${TOP}" y2="${HEIGHT - BOTTOM}"/>`}<text class="bad" x="${at}" y="14" text-anchor="middle">×</text>`,
  );
  return markup`<figure><h3>${title}</h3>
<svg viewBox="0 0 ${WIDTH} ${HEIGHT}" role="img" aria-label="${title} by step">${axes}${lines}${marks}</svg>
<figcaption>${all.map((series) => legend(series, colourOf(series)))}</figcaption></figure>\n`;
}
