/** Parallel coordinates: an axis for each column, and a line for each run. */
import { scaleLinear, scaleLog, scalePoint } from 'd3-scale';
import { type Cell, differingColumns, type Table } from '../../analyzer/common/table';
import { fill, svg } from '../dom';
import { brief } from '../tensor/parts';
import type { ListedRun } from './scene';

const [GAP, HEIGHT, TOP, BOTTOM, MARGIN] = [130, 260, 36, 14, 80];
const MOST_LABELS = 12;
const LONGEST_LABEL = 20;

const shortened = (text: string): string => (text.length > LONGEST_LABEL ? `…${text.slice(1 - LONGEST_LABEL)}` : text);

interface Axis {
  place(cell: Cell): number;
  readonly labels: readonly [text: string, y: number][];
  /** Only an axis of numbers has it. */
  readonly valueAt?: (y: number) => number;
}

export interface ParallelEvents {
  toggle(run: ListedRun): void;
  /** Gives terms to add to the filter. */
  narrow(terms: string): void;
}

/** A strip over an axis, along which a drag chooses a range of heights. */
function brush(onRange: (top: number, bottom: number) => void): SVGElement {
  const chosen = svg('rect', { class: 'chosen', x: -6, width: 12 });
  const strip = svg('rect', { class: 'strip', x: -8, y: TOP - 12, width: 16, height: HEIGHT - TOP + 12 });
  let start: number | undefined;
  const rangeTo = ({ offsetY }: PointerEvent) => [Math.min(start!, offsetY), Math.max(start!, offsetY)] as const;
  strip.addEventListener('pointerdown', ({ pointerId, offsetY }) => {
    strip.setPointerCapture(pointerId);
    start = offsetY;
  });
  strip.addEventListener('pointermove', (event) => {
    const [top, bottom] = rangeTo(event);
    if (start !== undefined) fill(chosen, { y: top, height: bottom - top }, []);
  });
  strip.addEventListener('pointerup', (event) => {
    const [top, bottom] = rangeTo(event);
    start = undefined;
    chosen.removeAttribute('height');
    if (bottom - top > 4) onRange(top, bottom);
  });
  return svg('g', {}, chosen, strip);
}

/** Numbers that span orders of magnitude get a log scale. An axis with any other value has categories. */
function axisOf(cells: readonly Cell[]): Axis {
  const range = [HEIGHT - BOTTOM, TOP];
  const numbers = cells.flatMap(({ number }) => number ?? []);
  if (numbers.length < cells.length) {
    const ordered = cells.toSorted(
      (a, b) => (a.number ?? Infinity) - (b.number ?? Infinity) || a.text.localeCompare(b.text),
    );
    const texts = [...new Set(ordered.map(({ text }) => text))];
    const scale = scalePoint(texts, range);
    const labelled = texts.filter((_, i) => i % Math.ceil(texts.length / MOST_LABELS) === 0);
    return { place: ({ text }) => scale(text)!, labels: labelled.map((text) => [shortened(text), scale(text)!]) };
  }
  const [low, high] = [Math.min(...numbers), Math.max(...numbers)];
  const scale = (low > 0 && high / low >= 100 ? scaleLog() : scaleLinear()).domain([low, high]).range(range);
  const inner = scale
    .ticks(4)
    .filter(
      (tick) =>
        scale.tickFormat(4, 'e')(tick) && Math.abs(scale(tick) - (range[0]! + TOP) / 2) < (range[0]! - TOP) / 2 - 16,
    );
  const ticks = [...new Set([low, ...inner, high])];
  return {
    place: ({ number }) => scale(number!),
    labels: ticks.map((tick) => [brief(tick), scale(tick)]),
    valueAt: low < high ? (y) => scale.invert(y) : undefined,
  };
}

/** Only the columns that differ get an axis. A line has a gap where its run lacks the value. */
export function parallelCoordinates(table: Table, runs: ReadonlyMap<string, ListedRun>, events: ParallelEvents) {
  const columns = [0, ...differingColumns(table)];
  const axes = columns.map((column) => axisOf(table.rows.flatMap(({ cells }) => cells[column] ?? [])));
  const across = (axis: number): number => 2 * MARGIN + axis * GAP;
  const lines = table.rows.flatMap(({ folder, cells }) => {
    const run = runs.get(folder);
    if (!run) return [];
    const heights = columns.map((column, axis) => cells[column] && axes[axis]!.place(cells[column]));
    const moves = heights.map((y, axis) => (y ? `${heights[axis - 1] ? 'L' : 'M'}${across(axis)},${y}` : ''));
    const line = svg(
      'g',
      { class: run.isSelected ? 'line selected' : 'line' },
      svg('title', {}, run.name),
      svg('path', { d: moves.join('') }),
      ...heights.map((y, axis) => (y ? svg('circle', { cx: across(axis), cy: y, r: 3 }) : undefined)),
    );
    line.style.color = run.colour;
    line.addEventListener('click', () => events.toggle(run));
    return line;
  });
  const frames = axes.map(({ labels, valueAt }, axis) => {
    const name = table.columns[columns[axis]!]!;
    const quoted = /^[\w.]+$/.test(name) ? name : `"${name}"`;
    const title = shortened(name.replace(/^(metrics|userDefined)\./, ''));
    return svg(
      'g',
      { class: 'axis', transform: `translate(${across(axis)})` },
      svg('text', { class: 'title', y: 14, 'text-anchor': 'middle' }, title, svg('title', {}, name)),
      svg('line', { y1: TOP, y2: HEIGHT - BOTTOM }),
      ...labels.map(([text, y]) => svg('text', { x: -7, y: y - 3, 'text-anchor': 'end' }, text)),
      valueAt &&
        brush((top, bottom) => events.narrow(`${quoted}>=${brief(valueAt(bottom))} ${quoted}<=${brief(valueAt(top))}`)),
    );
  });
  const size = { width: across(columns.length - 1) + MARGIN, height: HEIGHT };
  return svg(
    'svg',
    { class: 'parallel', ...size, role: 'img', 'aria-label': 'Parallel coordinates' },
    ...lines,
    ...frames,
  );
}
