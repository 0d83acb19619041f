/** The selected tensor across steps: a box of its percentiles in each column, and a line through its means. */
import { PERCENTILES, type Spread } from '../../protocol/adapter/timeline';
import { svg } from '../dom';
import { briefWithin, bytesText } from '../tensor/parts';
import { middle } from './columns';
import { across, type Band, type Canvas, flag, type Frame } from './plot';
import { lackOf, line, verticalScale } from './values';

const HEIGHT = 89;
const WIDEST_BOX = 26;

function spreadAt({ store }: Frame, step: number): Spread | undefined {
  const data = store.data('tensor', step);
  return data && 'broken' in data ? data : undefined;
}

/** The statistics of a step on one line, or why there are none. */
export function statisticsText(frame: Frame, step: number): string {
  const data = frame.store.data('tensor', step);
  if (!data) return lackOf(frame, 'tensor', step)!;
  if ('reason' in data) return data.reason;
  if ('bytes' in data) return `Not read: it has ${bytesText(data.bytes)} in each step.`;
  const { min, mean, max, zeros, nans, infinities } = data;
  const figures = { min, mean, max, zeros, NaN: nans || undefined, Inf: infinities || undefined };
  const within = briefWithin(min ?? 0, max ?? 0);
  return Object.entries(figures)
    .flatMap(([name, value]) => (value === undefined ? [] : `${name} ${within(value)}`))
    .concat(data.broken && !nans && !infinities ? 'holds NaN or Inf' : [])
    .join(' · ');
}

function percentilesText({ percentiles, estimated }: Partial<Spread> = {}): string {
  const parts = percentiles?.map(
    (value, i) => `${PERCENTILES[i]}% ${briefWithin(percentiles[0]!, percentiles.at(-1)!, 3)(value)}`,
  );
  return parts ? `\n${parts.join(' · ')}${estimated ? ' (from a sample)' : ''}` : '';
}

export function spreadBand(canvas: Canvas): Band {
  const { store, columns, x } = canvas;
  const spreads = columns.all.map(({ steps }) => spreadAt(canvas, steps[0]!));
  const values = spreads
    .flatMap((spread) => [spread?.min, spread?.max, spread?.mean])
    .filter((value) => value !== undefined);
  const { y, guides } = verticalScale(canvas, values, 18, HEIGHT - 8);
  const boxes = columns.all.flatMap((column, i) => {
    const spread = spreads[i];
    if (!spread) return store.entry('tensor', column.steps[0]!) ? flag(canvas, column, HEIGHT / 2, 'unknown') : [];
    const room = across(canvas, column).width;
    const width = room < 8 ? room : Math.min(room * 0.7, WIDEST_BOX);
    const box = (className: string, low?: number, high?: number) =>
      low === undefined || high === undefined
        ? []
        : svg('rect', {
            class: className,
            x: x(middle(column)) - width / 2,
            width,
            y: y(high) - 0.5,
            height: y(low) - y(high) + 1,
          });
    const [p5, p25, median, p75, p95] = spread.percentiles ?? [];
    const mark = spread.broken ? flag(canvas, column, 7, 'broken') : [];
    return [
      box('spread', spread.min, spread.max),
      box('spread', p5, p95),
      box('spread inner', p25, p75),
      box('median', median, median),
      mark,
    ].flat();
  });
  const means = spreads.map((spread, i) =>
    spread?.mean === undefined ? undefined : ([x(middle(columns.all[i]!)), y(spread.mean)] as const),
  );
  const key = ['min to max', '5 to 95%', '25 to 75%'].flatMap((text, i) => [
    ...['spread', 'spread', 'spread inner']
      .slice(0, i + 1)
      .map((className) => svg('rect', { class: className, x: 12, y: 34 + i * 14, width: 8, height: 8 })),
    svg('text', { x: 24, y: 42 + i * 14 }, text),
  ]);
  const meanKey = [svg('circle', { class: 'mean', cx: 16, cy: 80, r: 2.2 }), svg('text', { x: 24, y: 84 }, 'mean')];
  return {
    name: 'tensor',
    height: HEIGHT,
    shapes: [...guides, ...boxes, ...line(means, 'mean'), ...key, ...meanKey],
    tip: ({ steps }) =>
      (steps.length > 1 ? `Step ${steps[0]}: ` : '') +
      statisticsText(canvas, steps[0]!) +
      percentilesText(spreadAt(canvas, steps[0]!)),
  };
}
