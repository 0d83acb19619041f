/** Draws curves with uPlot, and tells where the user points. */
import { scaleLinear, scaleLog } from 'd3-scale';
import uPlot from 'uplot';
import { fromFigure } from '../../protocol/adapter/tensor';
import { html } from '../dom';
import { brief, clamp } from '../tensor/parts';
import type { Curve } from '../../protocol/pages/runs';

const HEIGHT = 260;
/** A curve with no more points than this shows them. */
const MOST_DOTS = 60;
/** A press that moves further, in pixels, zooms. */
const CLICK_SLACK = 4;
const DASHES = [[], [6, 3], [2, 3], [8, 3, 2, 3]];

export type ColouredCurve = Curve & { readonly colour: string };

export interface Picture {
  readonly curves: readonly ColouredCurve[];
  readonly span: readonly [number, number];
  readonly width: number;
  readonly log: boolean;
  readonly isSmoothed: boolean;
}

export interface ChartEvents {
  /** For each curve, the position of its point nearest to the pointer. Undefined when the pointer leaves. */
  point(positions: readonly number[] | undefined): void;
  choose(curve: number, position: number): void;
  zoom(span: [number, number]): void;
}

const themed = (name: string) => (): string => getComputedStyle(document.body).getPropertyValue(name) || 'gray';

/** Maps values onto 0 to 1. uPlot's own scales give up on magnitudes such as those of an exploding loss. */
function verticalScale({ curves, log, span: [from, to] }: Picture) {
  const isDrawn = (value: number): boolean => Number.isFinite(value) && (!log || value > 0);
  const values = curves
    .flatMap(({ steps, values, smoothed }) =>
      steps.flatMap((step, i) => (step < from || step > to ? [] : [values[i]!, smoothed[i]!])),
    )
    .map(fromFigure)
    .filter(isDrawn);
  const [low, high] =
    values.length > 0 ? [values.reduce((a, b) => Math.min(a, b)), values.reduce((a, b) => Math.max(a, b))] : [1, 1];
  const margin = low < high ? 0 : Math.abs(low) / 10 || 1;
  const scale = (log ? scaleLog() : scaleLinear()).domain([low - margin, high + margin]).range([0.04, 0.92]);
  const isWide = log && high / low > 10;
  // A log scale's format is empty for the ticks that have no room for a label.
  const ticks = isWide
    ? scale.ticks(5).filter((tick) => scale.tickFormat(5, 'e')(tick))
    : scaleLinear().domain(scale.domain()).ticks(5);
  return {
    ticks: values.length > 0 ? ticks : [],
    place: (value: number): number | undefined => (isDrawn(value) ? scale(value) : undefined),
  };
}

/** uPlot wants all curves on one list of steps. A step is listed as often as any curve repeats it. */
function sharedSteps(curves: readonly Curve[]): { steps: number[]; slots: number[][] } {
  const steps: number[] = [];
  const slots = curves.map((): number[] => []);
  for (;;) {
    const next = curves.map((curve, i) => curve.steps[slots[i]!.length] ?? Infinity);
    const step = Math.min(...next);
    if (step === Infinity) return { steps, slots };
    for (const [i, own] of next.entries()) if (own === step) slots[i]!.push(steps.length);
    steps.push(step);
  }
}

function nearest(distances: readonly number[]): number {
  return distances.reduce((best, distance, i) => (distance < distances[best]! ? i : best), 0);
}

export class CurveChart {
  readonly element = html('div', { class: 'plot', tabindex: 0, role: 'group' });
  private plot?: uPlot;
  private picture?: Picture;
  private vertical?: ReturnType<typeof verticalScale>;
  private look = '';
  /** The point of the first curve that the arrow keys have reached. */
  private keyed = -1;

  constructor(
    label: string,
    private readonly events: ChartEvents,
  ) {
    this.element.ariaLabel = `${label}. Arrow keys move along the curve, and Enter replays the step.`;
    this.element.addEventListener('keydown', (event) => this.onKey(event));
  }

  draw(picture: Picture): void {
    const { curves, isSmoothed } = picture;
    const { place } = (this.vertical = verticalScale((this.picture = picture)));
    const { steps, slots } = sharedSteps(curves);
    const columns = curves.flatMap(({ values, smoothed }, i) =>
      (isSmoothed ? [values, smoothed] : [values]).map((figures) => {
        const column = new Array<number | undefined>(steps.length).fill(undefined);
        for (const [at, figure] of figures.entries()) column[slots[i]![at]!] = place(fromFigure(figure));
        return column;
      }),
    );
    const series = curves.flatMap(({ colour, attempt, steps: own }): uPlot.Series[] => {
      const points = { show: own.length <= MOST_DOTS, size: 5, fill: colour };
      const raw = { stroke: colour, width: 1.5, dash: DASHES[attempt % DASHES.length], spanGaps: true, points };
      return isSmoothed
        ? [
            { ...raw, alpha: 0.35 },
            { ...raw, width: 2, points: { ...points, show: own.length === 1 } },
          ]
        : [raw];
    });
    const look = JSON.stringify(series);
    if (look !== this.look) this.create(series);
    this.look = look;
    this.plot!.setData([steps, ...columns]);
    this.plot!.setSize({ width: picture.width, height: HEIGHT });
  }

  dispose(): void {
    this.plot?.destroy();
  }

  private create(series: uPlot.Series[]): void {
    this.plot?.destroy();
    const rule = { stroke: () => '#8883', width: 1 };
    const axis = { stroke: themed('--muted'), font: '11px sans-serif', grid: rule, ticks: { show: false } };
    const options: uPlot.Options = {
      width: this.picture!.width,
      height: HEIGHT,
      legend: { show: false },
      series: [{}, ...series],
      scales: { x: { time: false, range: () => this.margins() }, y: { range: () => [0, 1] } },
      axes: [
        { ...axis, size: 26, space: 70, filter: (_, ticks) => ticks.map((at) => (Number.isInteger(at) ? at : null)) },
        {
          ...axis,
          size: 62,
          splits: () => this.vertical!.ticks.map((tick) => this.vertical!.place(tick) ?? 0),
          values: () => this.vertical!.ticks.map((tick) => brief(tick, 6)),
        },
      ],
      cursor: {
        y: false,
        points: { show: false },
        drag: { setScale: false, dist: CLICK_SLACK },
        bind: { dblclick: () => null },
      },
      hooks: {
        draw: [(plot) => this.markNonFinite(plot)],
        setCursor: [(plot) => this.onCursor(plot)],
        setSelect: [(plot) => this.onSelect(plot)],
      },
    };
    const plot = (this.plot = new uPlot(options, [[]], this.element));
    let pressedAt = 0;
    plot.over.addEventListener('pointerdown', ({ clientX }) => (pressedAt = clientX));
    plot.over.addEventListener('click', ({ clientX, offsetX, offsetY }) => {
      if (Math.abs(clientX - pressedAt) < CLICK_SLACK) this.onClick(plot, offsetX, offsetY);
    });
  }

  private margins(): [number, number] {
    const [from, to] = this.picture!.span;
    const margin = (to - from) / 50 || 1;
    return [from - margin, to + margin];
  }

  /** NaN and infinity are crosses along the top with a faint line below, in the colour of their curve. */
  private markNonFinite(plot: uPlot): void {
    const { ctx, bbox } = plot;
    const arm = 3.5 * devicePixelRatio;
    const y = bbox.top + arm + 1;
    ctx.save();
    ctx.setLineDash([]);

    ctx.lineWidth = 2 * devicePixelRatio;
    for (const { steps, values, colour } of this.picture!.curves) {
      Object.assign(ctx, { fillStyle: colour, strokeStyle: colour, globalAlpha: 0.3 });
      ctx.beginPath();
      for (const [i, step] of steps.entries()) {
        const x = plot.valToPos(step, 'x', true);
        if (typeof values[i] === 'number' || x < bbox.left || x > bbox.left + bbox.width) continue;
        ctx.fillRect(x, bbox.top, devicePixelRatio, bbox.height);
        for (const side of [arm, -arm]) {
          ctx.moveTo(x - arm, y - side);
          ctx.lineTo(x + arm, y + side);
        }
      }
      ctx.globalAlpha = 1;
      ctx.stroke();
    }
    ctx.restore();
  }

  private onCursor(plot: uPlot): void {
    const { left = -1 } = plot.cursor;
    const step = plot.posToVal(left, 'x');
    const positions = () => this.picture!.curves.map(({ steps }) => nearest(steps.map((own) => Math.abs(own - step))));
    this.events.point(left < 0 ? undefined : positions());
  }

  private onSelect(plot: uPlot): void {
    const { left, width } = plot.select;
    if (width < CLICK_SLACK) return;
    const [from, to] = [Math.floor(plot.posToVal(left, 'x')), Math.ceil(plot.posToVal(left + width, 'x'))];
    plot.setSelect({ left: 0, top: 0, width: 0, height: 0 }, false);
    this.events.zoom([from, to]);
  }

  /** Distance across counts most, since the pointer's line shows a step. Height tells curves and spikes apart. */
  private onClick(plot: uPlot, left: number, top: number): void {
    const candidates = this.picture!.curves.map(({ steps, values }) => {
      const distances = steps.map((step, i) => {
        const value = fromFigure(values[i]!);
        const height = this.vertical!.place(value) ?? Number(!Number.isFinite(value));
        return Math.hypot(plot.valToPos(step, 'x') - left, (plot.valToPos(height, 'y') - top) / 10);
      });
      const position = nearest(distances);
      return { position, distance: distances[position]! };
    });
    const curve = nearest(candidates.map(({ distance }) => distance));
    if (candidates[curve]) this.events.choose(curve, candidates[curve].position);
  }

  private onKey(event: KeyboardEvent): void {
    const steps = this.picture?.curves[0]?.steps;
    if (!steps || !this.plot) return;
    if (event.key === 'Enter' && this.keyed in steps) return this.events.choose(0, this.keyed);
    const move = { ArrowLeft: -1, ArrowRight: 1, Home: -Infinity, End: Infinity }[event.key];
    if (!move) return;
    event.preventDefault();
    this.keyed = clamp(this.keyed + move, 0, steps.length - 1);
    this.plot.setCursor({ left: this.plot.valToPos(steps[this.keyed]!, 'x'), top: 0 });
  }
}
