/** What the charts of values share: their vertical scale, their lines and their words. */
import { scaleLinear, scaleLog } from 'd3-scale';
import { fromFigure } from '../../protocol/adapter/tensor';
import type { Measured, Track } from '../../protocol/adapter/timeline';
import { svg } from '../dom';
import { brief, briefWithin } from '../tensor/parts';
import { type Canvas, type Frame, GUTTER } from './plot';

/** Positive values that spread over this factor get a log scale. */
const LOG_SPREAD = 1000;

export const valueOf = (measured?: Measured): number | undefined =>
  measured && 'value' in measured ? fromFigure(measured.value) : undefined;

export const measuredText = (measured: Measured): string =>
  'value' in measured ? brief(fromFigure(measured.value)) : measured.reason;

/** Why a track has no data for a step, if it has none. */
export function lackOf({ store }: Frame, track: Track, step: number): string | undefined {
  const entry = store.entry(track, step);
  return entry ? ('error' in entry ? entry.error : undefined) : 'Not read yet';
}

/** A scale that holds the finite values between two heights, and the guides that label its ends. */
export function verticalScale({ x }: Canvas, values: readonly number[], top: number, bottom: number) {
  const [min, max] = [Math.min(...values), Math.max(...values)];
  const isLog = min > 0 && max / min >= LOG_SPREAD;
  const y = (isLog ? scaleLog() : scaleLinear()).domain([min, max]).range([bottom, top]);
  const hasRoomForZero = min < 0 && max > 0 && y(0) - top > 12 && bottom - y(0) > 12;
  const ticks = values.length === 0 ? [] : [...new Set([min, max, ...(hasRoomForZero ? [0] : [])])];
  const guides = ticks.flatMap((tick) => [
    svg('line', { class: 'guide', x1: x(0), x2: x(1), y1: y(tick), y2: y(tick) }),
    svg('text', { x: GUTTER - 6, y: y(tick) + 3.5, 'text-anchor': 'end' }, briefWithin(min, max, 3)(tick)),
  ]);
  if (isLog) guides.push(svg('text', { x: GUTTER - 6, y: (top + bottom) / 2 + 3.5, 'text-anchor': 'end' }, 'log'));
  return { y: (value: number) => y(value), guides };
}

/** A line through the points, broken where one is absent. Few points get dots, and so does a lone one. */
export function line(points: readonly (readonly [number, number] | undefined)[], className: string): SVGElement[] {
  const d = points.map((point, i) => (point ? `${points[i - 1] ? 'L' : 'M'}${point.join(' ')}` : '')).join('');
  const dots = points.flatMap((point, i) => {
    const hasDot = point && (points.length <= 40 || (!points[i - 1] && !points[i + 1]));
    return hasDot ? svg('circle', { class: className, cx: point[0], cy: point[1], r: 2.2 }) : [];
  });
  return [svg('path', { class: className, d }), ...dots];
}
