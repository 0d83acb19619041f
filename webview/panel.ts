/** The panel's state, and what each event from the replay or the user does to it. */
import { iconButton } from './controls';
import { DetailsPane } from './details/pane';
import { html } from './dom';
import { Canvas, ZOOM_STEP } from './graph/canvas';
import { Groups } from './graph/groups';
import { SceneBuilder, visibleShape, type Shape } from './graph/scene';
import type { GraphHost, SavedState } from './graph/host';
import { messageOf } from './host';
import type { LayoutEngine } from './layout/engine';
import type { ItemPath, NodeDetails, NodeLink, ReplayState, Reply, RunAddress } from './graph/protocol';
import { Toolbar } from './toolbar';

type Stopped = Extract<ReplayState, { kind: 'stopped' }>;

/** One graph as the user has arranged it. */
interface GraphView {
  /** The run whose values are shown. */
  at: RunAddress;
  readonly groups: Groups;
  readonly builder: SceneBuilder;
}

export class Panel {
  private readonly canvas = new Canvas((shape) => this.attempt(this.activate(shape)));
  private readonly notice = html('p', { class: 'notice', role: 'alert' });
  private readonly toolbar = new Toolbar(
    [
      iconButton('current', 'Show the current operator', () => this.attempt(this.followReplay())),
      iconButton('collapse', 'Reset groups', () => this.attempt(this.resetGroups())),
      iconButton('zoomOut', 'Zoom out', () => this.canvas.viewport.zoomBy(1 / ZOOM_STEP)),
      iconButton('zoomIn', 'Zoom in', () => this.canvas.viewport.zoomBy(ZOOM_STEP)),
      iconButton('fit', 'Fit the graph', () => this.canvas.viewport.fit(this.canvas.scene.bounds)),
    ],
    (run) => this.attempt(this.showRun(run)),
  );
  private readonly details: DetailsPane;

  private readonly views = new Map<string, GraphView>();
  private view?: GraphView;
  private drawn?: GraphView;
  private saved?: SavedState;
  private state?: ReplayState;
  private located?: Reply<'locate'>;
  private selected?: NodeDetails;
  private drawing = new AbortController();
  /** Counts changes of selection, so that a slow reply does not undo a later one. */
  private selections = 0;

  constructor(
    private readonly root: HTMLElement,
    private readonly host: GraphHost,
    private readonly engine: LayoutEngine,
  ) {
    this.details = new DetailsPane(host, {
      goTo: (link) => this.attempt(this.goTo(link)),
      close: () => this.closeDetails(),
    });
    const stage = html('div', { class: 'stage' }, this.canvas.element);
    root.append(this.toolbar.element, this.notice, html('main', {}, stage, this.details.element));
    root.addEventListener('keydown', ({ key }) => {
      if (key === 'Escape' && this.selected) this.closeDetails();
    });
  }

  setState(state: ReplayState): void {
    // The state is sent again whenever the panel is shown, and that must not move the picture.
    if (JSON.stringify(state) === JSON.stringify(this.state)) return;
    this.state = state;
    this.root.dataset.replay = state.kind;
    if (state.kind === 'stopped') return this.attempt(this.moveTo(state));
    this.located = undefined;
    this.canvas.markCurrent([]);
    this.toolbar.showRuns([], 0);
    if (state.kind === 'ended') this.toolbar.showPosition('Replay ended');
    this.say(
      this.drawn
        ? 'The replay has ended. Start it again to open more groups or read values.'
        : 'No replay is running. Open a training script and press F5 to see its graph here.',
    );
  }

  private async moveTo(state: Stopped): Promise<void> {
    if (this.saved?.session !== state.session) {
      const saved = this.host.restore();
      this.saved = saved?.session === state.session ? saved : { session: state.session, chosen: {} };
      this.views.clear();
    }
    const { rank, step, pass, graph, nodes } = state.position;
    const located = await this.host.request('locate', { rank, step, graph, nodes });
    if (this.state !== state) return;
    this.located = located;
    this.toolbar.showPosition(`Step ${step}`, pass, located.ranks > 1 && `rank ${rank}`);
    await this.followReplay();
  }

  private async followReplay(): Promise<void> {
    if (this.located) await this.showRun(this.located.at.run);
  }

  /** Shows one of the graph runs of the replay's step. */
  private async showRun(run: number): Promise<void> {
    const { located, saved } = this;
    if (!located || !saved) return;
    const at = { ...located.at, run };
    const view = this.viewOf(`${at.rank}:${located.runs[run]?.graph}`, at, saved);
    const moved = JSON.stringify(view.at) !== JSON.stringify(at);
    if (view !== this.view) this.deselect();
    view.at = at;
    this.view = view;
    this.toolbar.showRuns(located.runs, run);
    view.groups.follow(this.currentPaths());
    const [first = []] = this.currentPaths();
    const refreshed = moved && this.selected ? this.refreshSelection(this.selected.node) : undefined;
    await Promise.all([this.redraw(visibleShape(this.canvas.scene, first)?.item.id), refreshed]);
    this.canvas.reveal(this.currentPaths());
  }

  private viewOf(key: string, at: RunAddress, saved: SavedState): GraphView {
    const known = this.views.get(key);
    if (known) return known;
    const groups = new Groups((id) => this.host.request('group', { at, id }), (saved.chosen[key] ??= {}));
    const view = { at, groups, builder: new SceneBuilder(groups, this.engine) };
    this.views.set(key, view);
    return view;
  }

  private currentPaths(): readonly ItemPath[] {
    return this.located && this.located.at.run === this.view?.at.run ? this.located.paths : [];
  }

  /** Draws the view anew, and cancels any drawing still under way. The item `anchor` stays where it is. */
  private async redraw(anchor?: string): Promise<void> {
    const { view } = this;
    if (!view) return;
    this.drawing.abort();
    const drawing = (this.drawing = new AbortController());
    this.root.setAttribute('aria-busy', 'true');
    try {
      const scene = await view.builder.build(drawing.signal);
      this.canvas.show(scene, anchor);
      if (view === this.drawn) this.canvas.viewport.tidy(scene.bounds);
      else this.canvas.viewport.start(scene.bounds);
      this.drawn = view;
      this.canvas.markCurrent(this.currentPaths());
      this.canvas.markSelected(this.selected);
      if (this.state?.kind === 'stopped') this.say(scene.shapes.size > 0 ? '' : 'This graph has no operators.');
      if (this.saved) this.host.save(this.saved);
    } finally {
      if (drawing === this.drawing) this.root.removeAttribute('aria-busy');
    }
  }

  private async activate({ item, path, open }: Shape): Promise<void> {
    if (item.kind !== 'group') return this.select(item.node);
    this.view?.groups.choose(path, !open);
    await this.redraw(item.id);
    this.canvas.reveal([path]);
  }

  private async resetGroups(): Promise<void> {
    this.view?.groups.reset();
    await this.redraw();
    this.canvas.viewport.start(this.canvas.scene.bounds);
  }

  private async goTo({ node, path }: NodeLink): Promise<void> {
    if (path) this.view?.groups.choose(path.slice(0, -1), true);
    await this.redraw();
    await this.select(node);
    this.details.focus();
  }

  private async select(node: number): Promise<void> {
    const details = await this.refreshSelection(node);
    if (details?.path) this.canvas.reveal([details.path]);
    if (details?.location) await this.host.request('reveal', details.location);
  }

  /** Shows a node with the values of the view's run. Returns nothing if the selection has changed meanwhile. */
  private async refreshSelection(node: number): Promise<NodeDetails | undefined> {
    if (!this.view) return undefined;
    const { at } = this.view;
    const selection = ++this.selections;
    const details = await this.host.request('node', { at, node }).catch((error: unknown) => {
      // The pane would otherwise go on showing the values of another node or step.
      if (selection === this.selections) this.deselect();
      throw error;
    });
    if (selection !== this.selections) return undefined;
    this.selected = details;
    this.details.show(at, details);
    this.canvas.markSelected(details);
    return details;
  }

  private deselect(): void {
    this.selections++;
    this.selected = undefined;
    this.details.hide();
    this.canvas.markSelected(undefined);
  }

  private closeDetails(): void {
    this.deselect();
    this.canvas.focus();
  }

  private say(text: string, isError = false): void {
    this.notice.textContent = text;
    this.notice.classList.toggle('error', isError);
  }

  /** Shows the error if the work fails. Work that later work has cancelled has not failed. */
  private attempt(work: Promise<void>): void {
    work.catch((error: unknown) => {
      if (!(error instanceof DOMException && error.name === 'AbortError')) this.say(messageOf(error), true);
    });
  }
}
