/** Histograms over time, as ridges from the first step at the back to the last in front. */
import { scaleLinear } from 'd3-scale';
import { count, html, svg } from '../dom';
import { brief } from '../tensor/parts';
import type { HistogramData } from '../../protocol/pages/runs';

export const RIDGES = 40;
const [WIDTH, HEIGHT, LEFT, RIGHT, BOTTOM] = [440, 250, 20, 64, 22];
const LABEL_GAP = 14;

type Ridge = HistogramData & { readonly index: number };

const badCount = ({ nans, infinities }: HistogramData): number => nans + infinities;

export function ridges(sample: readonly Ridge[], chosen: Ridge, colour: string, choose: (index: number) => void) {
  const all = [...sample.filter(({ index }) => index !== chosen.index), chosen].sort((a, b) => a.index - b.index);
  const edges = all.flatMap(({ buckets }) =>
    [buckets[0], buckets.at(-1)].flatMap((end) => (end ? [end.left, end.left + end.width] : [])),
  );
  const x = scaleLinear(edges.length > 0 ? [Math.min(...edges), Math.max(...edges)] : [0, 1], [LEFT, WIDTH - RIGHT]);
  const floor = HEIGHT - BOTTOM;
  const rise = all.length > 1 ? Math.max(60, (floor - 8) / all.length) : floor - 8;
  const baseline = scaleLinear([all[0]!.index, all.at(-1)!.index], [rise + 8, floor]);
  let lastLabel = -Infinity;
  const shapes = all.map((ridge) => {
    const { buckets, step, index } = ridge;
    const base = baseline(index);
    // Each ridge has its own height, or one step of equal values would flatten all the rest.
    const most = buckets.reduce((high, bucket) => Math.max(high, bucket.count), 1);
    const outline = buckets.map(
      ({ left, width, count }) => `L${x(left)},${base - (rise * count) / most}H${x(left + width)}`,
    );
    const start = buckets[0] ? x(buckets[0].left) : LEFT;
    const isChosen = ridge === chosen;
    const hasLabel =
      isChosen || (base - lastLabel >= LABEL_GAP && Math.abs(base - baseline(chosen.index)) >= LABEL_GAP);
    if (hasLabel) lastLabel = base;
    const shape = svg(
      'g',
      { class: isChosen ? 'ridge chosen' : 'ridge' },
      svg('title', {}, `Step ${step}`),
      svg('path', { d: `M${LEFT},${base}H${start}${outline.join('')}V${base}H${WIDTH - RIGHT}` }),
      (badCount(ridge) > 0 || ridge.isSpoiled) && svg('text', { class: 'bad', x: 4, y: base + 4 }, '×'),
      hasLabel && svg('text', { x: WIDTH - RIGHT + 6, y: base + 4 }, String(step)),
    );
    shape.addEventListener('click', () => choose(index));
    return { shape, isChosen };
  });
  const ticks = edges.length > 0 ? x.ticks(5) : [];
  const element = svg(
    'svg',
    { viewBox: `0 0 ${WIDTH} ${HEIGHT}`, role: 'img', 'aria-label': 'Histograms by step' },
    ...shapes.toSorted((a, b) => Number(a.isChosen) - Number(b.isChosen)).map(({ shape }) => shape),
    ...ticks.map((tick) => svg('text', { x: x(tick), y: HEIGHT - 6, 'text-anchor': 'middle' }, brief(tick))),
  );
  element.style.color = colour;
  return element;
}

export function histogramFacts(histogram: HistogramData): HTMLElement {
  const { min, max, sum, nans, infinities, isSpoiled } = histogram;
  if (isSpoiled) {
    return html('div', { class: 'facts warning' }, 'The values hold a NaN or Inf, so the log has no buckets for them.');
  }
  const finite = histogram.count - badCount(histogram);
  const measures = Object.entries({ min, mean: sum === undefined || finite < 1 ? undefined : sum / finite, max });
  const texts = measures.flatMap(([name, value]) => (value === undefined ? [] : `${name} ${brief(value)}`));
  return html(
    'div',
    { class: 'facts' },
    [count(histogram.count, 'value'), ...texts].join(' · '),
    badCount(histogram) > 0 &&
      html('div', { class: 'warning' }, `${nans} NaN and ${infinities} Inf, which are not drawn`),
  );
}
