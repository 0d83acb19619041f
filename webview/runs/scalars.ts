/** The Scalars tab. */
import { fromFigure } from '../../protocol/adapter/tensor';
import { checkbox } from '../controls';
import { count, html, linkButton } from '../dom';
import { messageOf } from '../host';
import { brief, Slot } from '../tensor/parts';
import { type ColouredCurve, CurveChart } from './curve-chart';
import { type Card, Deck } from './deck';
import { runName, slider, swatch } from './parts';
import { attemptName } from '../../protocol/pages/runs';
import { type Context, type Scene, type Settings, type ShownRun, type View } from './scene';
import { Turns } from './turns';

type NamedCurve = ColouredCurve & { readonly name: string };

class ScalarCard implements Card {
  readonly element: HTMLElement;
  private readonly actions = new Slot('actions');
  private readonly legend = html('div', { class: 'legend' });
  private readonly turns = new Turns((error) =>
    this.legend.replaceChildren(html('p', { class: 'error' }, messageOf(error))),
  );
  private readonly chart: CurveChart;
  private curves: readonly NamedCurve[] = [];
  private settings?: Settings;
  private isDisposed = false;
  private span?: [number, number];

  constructor(
    private readonly context: Context,
    private readonly tag: string,
  ) {
    this.chart = new CurveChart(tag, {
      point: (positions) => this.describe(positions),
      choose: (curve, position) => this.replay(this.curves[curve]!, position),
      zoom: (span) => this.zoom(span),
    });
    const header = html('header', {}, html('h2', {}, tag), this.actions.element);
    this.element = html('section', { class: 'card' }, header, this.chart.element, this.legend);
  }

  draw(runs: readonly ShownRun[], { settings }: Scene): void {
    const { tag, span } = this;
    const { smoothing, log } = (this.settings = settings);
    this.actions.show(span, () => [span && linkButton('Show all steps', 'Undo the zoom', () => this.zoom(undefined))]);
    const columns = Math.max(this.chart.element.clientWidth, 1);
    const query = { folders: runs.map(({ folder }) => folder), tag, span, columns, smoothing };
    const looks = [log, document.body.className, runs.map(({ version, colour }) => [version, colour])];
    this.turns.run([query, looks], async () => {
      const curves = (await this.context.host.request('curves', query)).map((curve) => {
        const colour = this.context.colourOf(curve.folder, curve.attempt);
        const { name } = runs.find(({ folder }) => folder === curve.folder)!;
        return { ...curve, name: attemptName(name, curve.attempt), colour };
      });
      if (curves.length === 0 || this.isDisposed) return;
      const ends = curves.flatMap(({ steps }) => [steps[0]!, steps.at(-1)!]);
      this.curves = curves;
      this.chart.draw({
        curves,
        span: span ?? [Math.min(...ends), Math.max(...ends)],
        log,
        isSmoothed: smoothing > 0,
        width: columns,
      });
      this.describe();
    });
  }

  dispose(): void {
    this.isDisposed = true;
    this.chart.dispose();
  }

  private zoom(span: [number, number] | undefined): void {
    this.span = span;
    this.context.change({});
  }

  private replay({ folder, name, steps, values, firstStep }: NamedCurve, position: number): void {
    // The collector counts from 1, and so do most scripts that record no step 0.
    const countsFrom = firstStep > 0 ? 1 : 0;
    const point = { folder, tag: this.tag, step: steps[position]!, value: values[position]!, countsFrom } as const;
    const outcome = this.context.host.request('replay', point);
    this.context.report(outcome.then((text) => text && `Step ${point.step} of ${name}: ${text}`));
  }

  /** Lists each curve's value under the pointer, or else its last in view. */
  private describe(positions?: readonly number[]): void {
    const rows = this.curves.map(({ name, colour, steps, values, smoothed, nonFinite, hasNonPositive }, i) => {
      const at =
        positions?.[i] ??
        Math.max(
          0,
          steps.findLastIndex((step) => step <= (this.span?.[1] ?? Infinity)),
        );
      const [value, average] = [values[at]!, smoothed[at]!].map((figure) => brief(fromFigure(figure), 7));
      const notes = [
        nonFinite && `${count(nonFinite.count, 'point')} of NaN or Inf (×), first at step ${nonFinite.firstStep}`,
        hasNonPositive && this.settings?.log && 'The log scale leaves out values of 0 and below',
      ];
      return html(
        'div',
        {},
        swatch(colour),
        runName(name),
        ': ',
        html('strong', {}, value),
        html(
          'span',
          { class: 'muted' },
          ` at step ${steps[at]}${this.settings?.smoothing ? `, smoothed ${average}` : ''}`,
        ),
        ...notes.map((note) => note && html('div', { class: 'warning' }, note)),
      );
    });
    this.legend.replaceChildren(...rows);
  }
}

export function scalarsView(context: Context, settings: Settings): View {
  const amount = html('output', {}, String(settings.smoothing));
  const smoothing = slider('Smoothing', { max: 0.99, step: 0.01 }, (value) => {
    amount.value = String(value);
    context.change({ smoothing: value });
  });
  smoothing.valueAsNumber = settings.smoothing;
  const controls = [
    html('label', {}, 'Smoothing', smoothing, amount),
    checkbox('Log scale', settings.log, (log) => context.change({ log })),
    html('span', { class: 'muted' }, 'Drag to zoom. Click a point to replay its step.'),
  ];
  return new Deck(context, { kind: 'scalar', overlays: true, controls, card: (tag) => new ScalarCard(context, tag) });
}
