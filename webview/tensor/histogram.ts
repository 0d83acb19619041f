/** How the slice's finite elements are distributed. */
import { scaleLinear, scaleLog } from 'd3-scale';
import { checkbox } from '../controls';
import { count, html, svg } from '../dom';
import { brief, briefWithin, Slot, upTo } from './parts';
import type { Summary } from '../../protocol/pages/tensor';
import { Query } from './query';
import type { Context, Scene, View } from './view';

const BINS = 40;
const MARGIN = { left: 52, right: 22, top: 12, bottom: 26 };
const TALLEST = 380;

type Finite = NonNullable<Summary['finite']>;

/** A bin for each integer where there are few. The ends are exact, so that rounding loses no element. */
function linearEdges({ min: { value: min }, max: { value: max } }: Finite, isInteger: boolean): number[] {
  const hasHalves = Math.abs(max) < 2 ** 51;
  if (isInteger && hasHalves && max - min < 2 * BINS) return upTo(max - min + 2).map((i) => min + i - 0.5);
  if (min === max) return [-0.5, 0.5].map((side) => min + side * (Math.abs(min) || 1));
  return upTo(BINS + 1).map((i) => min * (1 - i / BINS) + max * (i / BINS));
}

function magnitudeEdges({ min, max, smallest }: Finite): number[] | undefined {
  if (smallest === undefined) return undefined;
  const largest = Math.max(Math.abs(min.value), Math.abs(max.value));
  if (smallest === largest) return [smallest / 2, largest * 2];
  const inner = upTo(BINS - 1).map((i) => smallest ** (1 - (i + 1) / BINS) * largest ** ((i + 1) / BINS));
  return [smallest, ...inner, largest];
}

function chart(edges: number[], counts: readonly number[], { settings }: Scene, width: number, height: number) {
  const [right, floor] = [width - MARGIN.right, height - MARGIN.bottom];
  const x = (settings.logMagnitudes ? scaleLog() : scaleLinear()).domain([edges[0]!, edges.at(-1)!]);
  x.range([MARGIN.left, right]);
  // On a log scale the floor lies below one, so that a bin with one element has a bar.
  const y = (settings.logCounts ? scaleLog() : scaleLinear()).range([floor, MARGIN.top]);
  y.domain([settings.logCounts ? 0.5 : 0, Math.max(...counts, 1)]);
  const ticksOf = (scale: typeof x, most: number) => {
    const labelled = scale.tickFormat(most);
    const ticks = scale.ticks(most).filter((tick) => labelled(tick) !== '');
    return ticks.length > 1 ? ticks : scale.domain();
  };
  const guides = ticksOf(y, 5)
    .filter(Number.isInteger)
    .flatMap((tick) => [
      svg('line', { class: 'guide', x1: MARGIN.left, x2: right, y1: y(tick), y2: y(tick) }),
      svg('text', { x: MARGIN.left - 6, y: y(tick) + 3, 'text-anchor': 'end' }, brief(tick, 3)),
    ]);
  const labels = ticksOf(x, Math.max(2, Math.floor(width / 90))).flatMap((tick) => [
    svg('line', { class: 'guide', x1: x(tick), x2: x(tick), y1: MARGIN.top, y2: floor + 4 }),
    svg('text', { x: x(tick), y: floor + 16, 'text-anchor': 'middle' }, briefWithin(edges[0]!, edges.at(-1)!, 7)(tick)),
  ]);
  const bars = counts.map((number, i) => {
    const [from, to] = [edges[i]!, edges[i + 1]!];
    const tall = number && Math.max(1, floor - y(number));
    const column = { x: x(from), width: Math.max(1, x(to) - x(from) - 1) };
    return svg(
      'g',
      { class: 'bin' },
      svg('title', {}, `${[from, to].map(briefWithin(from, to)).join(' to ')}: ${count(number, 'element')}`),
      svg('rect', { class: 'reach', ...column, y: MARGIN.top, height: floor - MARGIN.top }),
      svg('rect', { class: 'count', ...column, y: floor - tall, height: tall }),
    );
  });
  return svg('svg', { width, height, role: 'img', 'aria-label': 'Histogram' }, ...guides, ...labels, ...bars);
}

export class Histogram implements View {
  private readonly options = new Slot('row legend');
  private readonly plot = new Slot('plot');
  readonly element = html('div', { class: 'histogram' }, this.options.element, this.plot.element);
  readonly query: Query<readonly number[]>;

  constructor(private readonly context: Context) {
    this.query = new Query(context.redraw);
  }

  draw(scene: Scene): void {
    const { layout, settings, summary } = scene;
    const { ask, change } = this.context;
    this.options.show(null, () => [
      checkbox('Log counts', settings.logCounts, (logCounts) => change({ logCounts })),
      checkbox('Log magnitudes', settings.logMagnitudes, (logMagnitudes) => change({ logMagnitudes })),
    ]);
    const say = (text: string) => this.plot.show(text, () => [html('p', { class: 'message' }, text)]);
    if (!summary) return say('The histogram needs the statistics of the slice.');
    if (!summary.finite) return say('No element is finite.');
    const { region } = layout;
    const isInteger = [region, region.against ?? region].every(({ source }) => /int|bool/.test(source.dtype));
    const absolute = settings.logMagnitudes;
    const edges = absolute ? magnitudeEdges(summary.finite) : linearEdges(summary.finite, isInteger);
    if (!edges) return say('Every finite element is zero.');
    const request = { region, edges, absolute };
    const counts = this.query.get(request, () => ask('histogram', request));
    if (!counts) return say('');
    const { clientWidth: width, clientHeight } = this.plot.element;
    const height = Math.max(120, Math.min(clientHeight - 30, TALLEST));
    const left = { NaN: summary.nans, Inf: summary.infinities, zero: absolute ? summary.zeros : 0 };
    const omitted = Object.entries(left).flatMap(([name, number]) =>
      number ? `${number.toLocaleString('en')} ${name}` : [],
    );
    this.plot.show([edges, counts, omitted, width, height, settings.logCounts], () => [
      chart(edges, counts, scene, width, height),
      omitted.length > 0 && html('div', { class: 'row muted' }, `Not in the bars: ${omitted.join(', ')}.`),
    ]);
  }
}
