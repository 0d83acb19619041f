/** The tensor viewer. Every change of settings, state or answers leads to one `draw`, which asks for what it lacks. */
import type { Subject } from '../../protocol/adapter/tensor';
import { html } from '../dom';
import { type Host, messageOf } from '../host';
import { Axes } from './axes';
import { absence, comparisonName, Contents, type Located, type Remembered, shapeText } from './contents';
import { Footer } from './footer';
import { Grid } from './grid';
import { Header } from './header';
import { Histogram } from './histogram';
import { Layout } from './layout';
import { Measures } from './measures';
import { eachFrame, Errors, Slot } from './parts';
import { Pictures } from './pictures';
import type { Index, SliceAxis, ViewerRequests, ViewerState } from '../../protocol/pages/tensor';
import { Query } from './query';
import { DEFAULTS, type Mode, MODES, type Settings } from './settings';
import type { Context, Scene, View } from './view';

interface Saved extends Remembered {
  /** The extension reads this to restore the tab. */
  readonly subject?: Subject;
  readonly settings: Settings;
}

export class Viewer {
  private readonly redraw = eachFrame(() => this.draw());
  private readonly context: Context = {
    ask: (kind, args) => this.host.request(kind, args),
    change: (settings) => this.change(settings),
    redraw: this.redraw,
  };
  private readonly header = new Header(this.context.change, () => this.chooseFile());
  private readonly axes = new Axes(this.context.change);
  private readonly footer: Footer = new Footer(this.context, () => this.scene?.layout);
  private readonly measures = new Measures(
    this.context,
    (to) => this.jump(to),
    (text) => this.footer.say(text),
  );
  private readonly views: Readonly<Record<Mode, View>> = {
    Grid: new Grid(this.context),
    Heatmap: new Pictures(this.context, 'Heatmap'),
    Channels: new Pictures(this.context, 'Channels'),
    Image: new Pictures(this.context, 'Image'),
    Histogram: new Histogram(this.context),
  };
  private readonly tabs = new Slot('tabs', 'tablist');
  private readonly errors = new Errors(() => this.retry());
  private readonly message = html('p', { class: 'message' });
  private readonly slice = new Query<readonly SliceAxis[]>(this.redraw);
  private readonly contents: Contents;
  private settings: Settings;
  private state?: ViewerState;
  private scene?: Scene;
  private jumps = 0;

  constructor(
    private readonly root: HTMLElement,
    private readonly host: Host<ViewerRequests, ViewerState, Saved>,
  ) {
    const saved = host.restore();
    this.settings = { ...DEFAULTS, ...saved?.settings };
    this.contents = new Contents(this.context.ask, this.redraw, saved);
    const stage = html('main', { role: 'tabpanel' }, this.message, ...MODES.map((mode) => this.views[mode].element));
    const parts = [this.header, this.measures, this.errors, this.tabs, this.axes].map(({ element }) => element);
    root.append(...parts, stage, this.footer.element);
    new ResizeObserver(this.redraw).observe(stage);
    host.connect((state) => {
      this.state = state;
      this.redraw();
    });
  }

  private get queries(): Query<unknown>[] {
    const { contents, measures, footer, views, settings } = this;
    const shown = this.scene ? [views[settings.mode].query] : [];
    return [contents.own, contents.other, measures.summary, measures.search, footer.query, ...shown];
  }

  private change(settings: Partial<Settings>): void {
    this.settings = { ...this.settings, ...settings };
    this.footer.say('');
    // Keys may come faster than frames, and each must start from where the last one left the cursor.
    if (this.scene && 'cursor' in settings && !('slice' in settings)) {
      const { region, axes } = this.scene.layout;
      Object.assign(this.scene, { settings: this.settings, layout: new Layout(region, axes, this.settings) });
    }
    this.redraw();
  }

  private jump(cursor: Index): void {
    const { mode } = this.settings;
    this.jumps++;
    this.change({ cursor, anchor: undefined, mode: mode === 'Histogram' ? 'Grid' : mode });
  }

  private retry(): void {
    for (const query of this.queries) if (query.error) query.reset();
    this.redraw();
  }

  private chooseFile(): Promise<string | undefined> {
    return this.host.request('choose', null).then(
      ({ file }) => file,
      (error: unknown) => void this.footer.say(messageOf(error), true),
    );
  }

  private draw(): void {
    const { state, contents } = this;
    if (!state || this.root.clientWidth === 0) return;
    const subject = state.kind === 'subject' ? state.subject : undefined;
    if (state.kind === 'subject' && state.replay && this.settings.follow && state.subject.route.kind !== 'once') {
      this.settings = { ...this.settings, place: state.replay };
    }
    const own = contents.find(state, this.settings);
    const other = own && contents.findOther(state, this.settings, own);
    const outcome = own && this.layOut(subject?.title ?? 'The tensor', own, other);
    const layout = outcome instanceof Layout ? outcome : undefined;
    const isWaiting = !outcome && [contents.own, contents.other, this.slice].some(({ busy }) => busy);
    this.header.draw(state, this.settings, own, other);
    // What is on screen stays, faded, for the moment that it takes to find what replaces it.
    this.root.classList.toggle('waiting', isWaiting);
    if (!isWaiting) {
      this.tabs.element.hidden = own?.content.kind !== 'elements';
      this.header.complain(this.slice.error);
      this.axes.draw(this.settings, layout);
      this.drawStage(layout, typeof outcome === 'string' ? outcome : '');
    }
    this.errors.list(this.queries.map(({ error }) => error));
    this.root.ariaBusy = String(isWaiting || this.queries.some(({ busy }) => busy));
    this.host.save({ subject, settings: this.settings, own: contents.own.memo, other: contents.other.memo });
  }

  /** The layout, or why there is none. It gives nothing while a request is open or has failed. */
  private layOut(title: string, { content }: Located, other?: Located): Layout | string | undefined {
    const { slice: text, comparison, rtol, atol } = this.settings;
    if (content.kind !== 'elements') return absence(content, title);
    const { source } = content;
    const request = { shape: source.shape, text };
    const axes = this.slice.get(request, () => this.host.request('slice', request));
    if (!axes || (comparison.kind !== 'nothing' && !other)) return undefined;
    const name = comparisonName(comparison, other);
    if (other && other.content.kind !== 'elements') return absence(other.content, `${title} of ${name}`);
    const against = other?.content.kind === 'elements' ? { source: other.content.source, rtol, atol } : undefined;
    if (against && shapeText(against.source) !== shapeText(source)) {
      return `The shapes differ: ${shapeText(source)} here, and ${shapeText(against.source)} in ${name}.`;
    }
    const layout = new Layout({ source, ranges: axes, against }, axes, this.settings);
    return layout.count > 0 ? layout : `The ${text.trim() ? 'slice' : 'tensor'} has no elements.`;
  }

  private drawStage(layout: Layout | undefined, message: string): void {
    const { settings, jumps } = this;
    this.message.textContent = message;
    this.message.hidden = layout !== undefined;
    this.tabs.show(settings.mode, () => MODES.map((mode) => this.tab(mode)));
    this.footer.draw(layout);
    this.scene = undefined;
    const summary = this.measures.draw(layout);
    for (const mode of MODES) this.views[mode].element.hidden = !layout || mode !== settings.mode;
    this.scene = layout && { layout, settings, summary, jumps };
    if (this.scene) this.views[settings.mode].draw(this.scene);
  }

  private tab(mode: Mode): HTMLElement {
    const tab = html('button', { role: 'tab', title: mode, 'aria-selected': mode === this.settings.mode }, mode);
    tab.addEventListener('click', () => this.change({ mode }));
    return tab;
  }
}
