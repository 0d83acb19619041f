/** The page of training runs: it keeps the selection, asks what has been written, and hands that to a tab. */
import { schemeTableau10 } from 'd3-scale-chromatic';
import { ensure } from '../../analyzer/common/collections';
import { html } from '../dom';
import { messageOf } from '../host';
import { eachFrame, Slot } from '../tensor/parts';
import { itemsView } from './items';
import { LineageView } from './lineage';
import { notice, problemList } from './parts';
import { PipelineView } from './pipeline';
import { type Listing, type RunContents, type RunsState, type Tab, TABS } from '../../protocol/pages/runs';
import { runList } from './run-list';
import { scalarsView } from './scalars';
import { type Context, DEFAULTS, type Scene, type Settings, type View } from './scene';
import { Turns } from './turns';

const SELECTED_AT_FIRST = 6;

const KINDS = {
  Scalars: 'scalar',
  Histograms: 'histogram',
  Images: 'image',
  Tensors: 'tensor',
  Landscapes: 'landscape',
} as const;

function createView(tab: Tab, context: Context, settings: Settings): View {
  if (tab === 'Scalars') return scalarsView(context, settings);
  if (tab === 'Lineage') return new LineageView(context, settings);
  return tab === 'Dataset' ? new PipelineView(context) : itemsView(context, KINDS[tab]);
}

/** How many tags the tab has to show. Undefined for a tab without tags. */
function tagCount(tab: Tab, { runs }: Scene): number | undefined {
  return tab === 'Lineage' || tab === 'Dataset'
    ? undefined
    : new Set(runs.flatMap(({ tags }) => tags[KINDS[tab]])).size;
}

export class RunsPage implements Context {
  private readonly list = new Slot('run-list');
  private readonly tabs = new Slot('tabs', 'tablist');
  private readonly problems = new Slot('problems');
  private readonly stage = html('main', { role: 'tabpanel' });
  private readonly status = html('footer', { role: 'status' });
  private readonly views = new Map<Tab, View>();
  /** A run keeps its colour when another turns up. */
  private readonly colours = new Map<string, string>();
  private readonly turns = new Turns((error) => this.say(messageOf(error), 'error'));
  private readonly redraw = eachFrame(() => this.draw());
  private settings: Settings;
  private roots: readonly string[] = [];
  private listing?: Listing;
  private contents?: readonly RunContents[];
  private polls = 0;

  constructor(
    root: HTMLElement,
    readonly host: Context['host'],
  ) {
    this.settings = { ...DEFAULTS, ...host.restore() };
    this.stage.append(notice('Reading…'));
    const content = html('div', { class: 'content' }, this.tabs.element, this.problems.element, this.stage);
    root.append(html('div', { class: 'columns' }, this.list.element, content), this.status);
    new ResizeObserver(this.redraw).observe(this.stage);
    new MutationObserver(this.redraw).observe(root, { attributeFilter: ['class'] });
    host.connect((state) => this.receive(state));
  }

  change(settings: Partial<Settings>): void {
    this.settings = { ...this.settings, ...settings };
    this.host.save(this.settings);
    if ('selected' in settings) this.poll();
    this.redraw();
  }

  select(folder: string, isSelected: boolean): void {
    this.change({ selected: [...this.selected.filter((other) => other !== folder), ...(isSelected ? [folder] : [])] });
  }

  colourOf(folder: string, attempt = 0): string {
    const { size } = this.colours;
    // Past the scheme's end, turning by the golden angle never comes back to a hue.
    return ensure(this.colours, `${attempt} ${folder}`, () => schemeTableau10[size] ?? `hsl(${size * 137.5} 55% 55%)`);
  }

  report(action: Promise<unknown>): void {
    this.say('');
    action.then(
      (text) => this.say(typeof text === 'string' ? text : ''),
      (error: unknown) => this.say(messageOf(error), 'error'),
    );
  }

  private get selected(): readonly string[] {
    const folders = this.listing?.summaries.map(({ folder }) => folder) ?? [];
    const chosen = this.settings.selected;
    return chosen ? folders.filter((folder) => chosen.includes(folder)) : folders.slice(0, SELECTED_AT_FIRST);
  }

  private say(text: string, className = ''): void {
    Object.assign(this.status, { textContent: text, className });
  }

  private receive({ roots, focus }: RunsState): void {
    this.roots = roots;
    if (focus.id !== this.settings.focus?.id) {
      const keeps = focus.folders.length === 0;
      // A command without a tab means the summary, whichever part of it is in view.
      const tab = focus.tab ?? (this.settings.tab && this.settings.tab in KINDS ? this.settings.tab : undefined);
      this.change({ focus, tab, selected: keeps ? this.settings.selected : focus.folders });
    } else this.poll();
  }

  private poll(): void {
    this.turns.run(this.polls++, async () => {
      this.listing = await this.host.request('list', { roots: this.roots, also: this.settings.focus?.folders });
      this.redraw();
      this.contents = await this.host.request('update', { folders: this.selected });
      this.redraw();
    });
  }

  private draw(): void {
    const { listing, contents, settings, selected } = this;
    if (!listing || this.stage.clientWidth === 0) return;
    const listed = listing.summaries.map((run) => ({
      ...run,
      colour: this.colourOf(run.folder),
      isSelected: selected.includes(run.folder),
    }));
    const runs = listed.flatMap((run) => {
      const read = run.isSelected && contents?.find(({ folder }) => folder === run.folder);
      return read ? { ...run, ...read } : [];
    });
    const scene = { settings, listed, runs };
    this.list.show([listed, runs.map(({ graphs }) => graphs)], () => runList(this, scene));
    const problems = [...listing.problems, ...runs.flatMap((run) => run.problems)];
    this.problems.show(problems, () => problemList(problems));
    if (listed.length === 0) {
      return this.stage.replaceChildren(notice('No summary or lineage file lies within five levels of the workspace.'));
    }
    if (!contents && settings.tab !== 'Lineage') return;
    const tab = settings.tab ?? TABS.find((each) => tagCount(each, scene)) ?? (runs.length > 0 ? 'Lineage' : 'Scalars');
    this.drawTabs(tab, scene);
    const view = ensure(this.views, tab, () => createView(tab, this, settings));
    if (view.element.parentElement !== this.stage) this.stage.replaceChildren(view.element);
    view.draw(scene);
  }

  private drawTabs(current: Tab, scene: Scene): void {
    const counts = TABS.map((tab) => tagCount(tab, scene));
    this.tabs.show([current, counts], () =>
      TABS.map((tab, i) => {
        const badge = Boolean(counts[i]) && html('span', { class: 'badge' }, String(counts[i]));
        const button = html('button', { role: 'tab', title: tab, 'aria-selected': tab === current }, tab, badge);
        button.addEventListener('click', () => this.change({ tab }));
        return button;
      }),
    );
  }
}
