/** The timeline: the strip of steps, the selected tensor, and the two maps of layers. */
import { count, html, linkButton, svg } from '../dom';
import { type Host, messageOf } from '../host';
import { clamp, eachFrame, Errors, Slot } from '../tensor/parts';
import { Columns } from './columns';
import { LayerMap, type Quantity } from './layers';
import { type Actions, type Frame, Plot } from './plot';
import type { TimelineRequests, TimelineState } from '../../protocol/pages/timeline';
import { spreadBand, statisticsText } from './spread';
import { type Kept, Store } from './store';
import { stripBands } from './strip';
import { lackOf } from './values';

interface Saved {
  readonly kept: Kept;
  readonly zoom?: readonly [number, number];
}

const MAPS = {
  gradient: { heading: 'Gradient size', title: "The root mean square of the gradients of a layer's weights" },
  update: { heading: 'Update ratio', title: "The mean change of a layer's weights in a step, over their mean size" },
};

const hatching = () =>
  svg(
    'svg',
    { class: 'patterns' },
    svg(
      'pattern',
      { id: 'hatching', width: 5, height: 5, patternUnits: 'userSpaceOnUse', patternTransform: 'rotate(45)' },
      svg('rect', { width: 1, height: 5 }),
    ),
  );

/** A heading, a chart, and a line of text under it. */
class Section {
  readonly heading = new Slot('row heading');
  readonly caption = html('div', { class: 'row caption muted' });
  readonly element: HTMLElement;

  constructor(readonly plot: Plot) {
    this.element = html('section', {}, this.heading.element, plot.element, this.caption);
  }
}

export class Timeline {
  private readonly redraw = eachFrame(() => this.draw());
  private readonly tooltip = html('div', { class: 'tooltip', role: 'tooltip', hidden: '' });
  private readonly actions: Actions = {
    goTo: (step) => this.goTo(step),
    move: (by) => {
      const from = this.steps.indexOf(this.target ?? this.state?.replay?.step ?? -1);
      this.goTo(this.steps[clamp(from + by, 0, this.steps.length - 1)]!);
    },
    zoom: (first, last) => this.setZoom([first, last]),
  };
  private readonly summary = new Slot('row summary');
  private readonly errors = new Errors(() => this.retry());
  private readonly strip = new Plot('Steps', this.tooltip, this.actions);
  private readonly tensor = new Section(new Plot('Selected tensor', this.tooltip, this.actions));
  private readonly maps = {
    gradient: new Section(new Plot(MAPS.gradient.heading, this.tooltip, this.actions)),
    update: new Section(new Plot(MAPS.update.heading, this.tooltip, this.actions)),
  };
  private readonly message = html('p', { class: 'message' });
  private readonly main = html('main');
  private readonly store: Store;
  private state?: TimelineState;
  private zoom?: Saved['zoom'];
  private shown?: { readonly key: string; readonly columns: Columns };
  /** The step that the replay has been sent to and has not reached, and the last action that failed. */
  private target?: number;
  private failed?: { readonly message: string; readonly again: () => void };

  constructor(
    private readonly root: HTMLElement,
    private readonly host: Host<TimelineRequests, TimelineState, Saved>,
  ) {
    const saved = host.restore();
    this.zoom = saved?.zoom;
    this.store = new Store((kind, args) => host.request(kind, args), this.redraw, saved?.kept);
    const sections = [this.maps.gradient, this.maps.update, this.tensor].map(({ element }) => element);
    this.main.append(this.summary.element, this.strip.element, html('div', { class: 'sections' }, ...sections));
    root.append(hatching(), this.errors.element, this.message, this.main, this.tooltip);
    new ResizeObserver(this.redraw).observe(root);
    host.connect((state) => {
      if (state.replay?.step === this.target || !state.replay) this.target = undefined;
      if (state.session !== this.state?.session) this.failed = undefined;
      this.state = state;
      this.store.setState(state);
      this.redraw();
    });
  }

  private get steps(): readonly number[] {
    return this.store.outline?.steps ?? [];
  }

  private goTo(step: number): void {
    this.target = step;
    this.act(() => this.host.request('goToStep', { step }));
  }

  private act(request: () => Promise<unknown>): void {
    this.failed = undefined;
    this.redraw();
    request().catch((error: unknown) => {
      this.target = undefined;
      this.failed = { message: messageOf(error), again: () => this.act(request) };
      this.redraw();
    });
  }

  private retry(): void {
    this.failed?.again();
    this.store.retry();
  }

  private setZoom(zoom?: Saved['zoom']): void {
    this.zoom = zoom;
    this.redraw();
  }

  private columns(): Columns {
    const key = JSON.stringify([this.store.outline?.reading, this.zoom]);
    if (key !== this.shown?.key) {
      const [first, last] = this.zoom ?? [0, Infinity];
      const steps = this.steps.filter((step) => step >= first && step <= last);
      if (steps.length === 0) this.zoom = undefined;
      this.shown = {
        key,
        columns: new Columns(this.zoom ? steps : this.steps, !this.zoom, this.store.outline?.dumped),
      };
      this.store.want(this.shown.columns);
    }
    return this.shown.columns;
  }

  private draw(): void {
    const { store, state } = this;
    if (!state) return;
    this.errors.list([...store.errors.values(), this.failed?.message]);
    this.main.hidden = this.steps.length === 0;
    this.message.hidden = !this.main.hidden;
    this.message.textContent = state.replay ? '' : 'Replay a dump to see its steps here.';
    if (!this.main.hidden) {
      const frame = { store, columns: this.columns(), current: state.replay?.step };
      this.drawSummary(frame);
      this.strip.draw(frame, stripBands);
      this.drawTensor(frame);
      for (const quantity of ['gradient', 'update'] as const) this.drawMap(frame, quantity);
    }
    this.root.ariaBusy = String(store.busy);
    if (!store.busy) this.host.save({ kept: store.kept, zoom: this.zoom });
  }

  private drawSummary({ store, columns, current }: Frame): void {
    const { steps, zoom } = this;
    const dumped = (store.outline?.dumped ?? steps).length;
    const lacking = steps.at(-1)! + 1 - dumped;
    const read = columns.steps.filter((step) => store.entry('scalars', step)).length;
    const notes = [
      `${count(dumped, 'step')} dumped${lacking > 0 ? `, ${lacking.toLocaleString('en')} not` : ''}`,
      store.outline!.ranks > 1 && `rank ${store.rank}`,
      columns.stepsInEach > 1 && `${columns.stepsInEach} steps a column: drag across some to zoom`,
      read < columns.steps.length && `${Math.floor((100 * read) / columns.steps.length)}% read`,
    ].filter(Boolean);
    this.summary.show([current, notes, zoom], () => [
      html('strong', {}, current === undefined ? 'The replay has ended.' : `Step ${current}`),
      html('span', { class: 'muted' }, notes.join(' · ')),
      zoom && linkButton('Show all steps', 'Zoom out', () => this.setZoom()),
    ]);
  }

  private drawTensor(frame: Frame): void {
    const { store, columns, current } = frame;
    const { heading, plot, caption, element } = this.tensor;
    const { subject } = store;
    const isLarge = columns.all.some(({ steps }) => 'bytes' in (store.data('tensor', steps[0]!) ?? {}));
    const isLive = current !== undefined;
    heading.show([subject, isLarge, isLive], () => [
      html('h2', {}, subject ? html('code', {}, subject.title) : 'Tensor'),
      subject?.where && html('span', { class: 'muted' }, subject.where),
      subject &&
        isLive &&
        linkButton('Open', 'Open in the tensor viewer', () => this.act(() => this.host.request('viewTensor', null))),
      isLarge &&
        isLive &&
        linkButton('Read anyway', 'Read the whole tensor in each step', () => store.readLargeTensor()),
    ]);
    element.classList.toggle('selected', subject !== undefined);
    plot.element.hidden = !subject;
    if (subject) plot.draw(frame, (canvas) => [spreadBand(canvas)]);
    const now = isLive ? `Step ${current}: ${statisticsText(frame, current)}` : '';
    caption.textContent = subject ? now : 'Select a node, or choose Show Tensor Across Steps on a variable.';
  }

  private drawMap(frame: Frame, quantity: Quantity): void {
    const { heading, plot, caption } = this.maps[quantity];
    const { current, columns } = frame;
    const map = new LayerMap(frame, quantity);
    const legend = map.names.length > 0 && map.legend();
    heading.show(legend && legend.textContent, () => [
      html('h2', { title: MAPS[quantity].title }, MAPS[quantity].heading),
      legend,
    ]);
    plot.element.hidden = !legend;
    if (legend) plot.draw(frame, (canvas) => [map.band(canvas)]);
    const extremes = current === undefined ? '' : map.extremes(current);
    const lack = lackOf(frame, 'layers', columns.steps[0]!) ?? 'No weight is trained in these steps.';
    caption.textContent = legend ? extremes && `Step ${current}: ${extremes}` : lack;
  }
}
