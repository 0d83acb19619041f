/** The graph page's state, and what each message from the extension does to it. */
import { ensure } from '../analyzer/common/collections';
import type { NodeLink } from '../protocol/pages/addresses';
import type { Settings } from './graph/controls/commands';
import type { GraphHost, SavedState } from './graph/host';
import type { FileState, GraphState, ReplayState, Reply, ViewAddress } from '../protocol/pages/graph';
import { GraphView } from './graph/scene/view';
import { Workbench, type Owner } from './graph/workbench';
import type { LayoutEngine } from './layout/engine';

type Shown = Extract<ReplayState, { kind: 'stopped' }> | FileState;

const ENDED = 'The replay has ended. Start it again to open more groups or read values.';

const differ = (a: unknown, b: unknown): boolean => JSON.stringify(a) !== JSON.stringify(b);

export class Panel implements Owner {
  readonly settings: SavedState;
  private readonly parts: Workbench;
  private readonly views = new Map<string, GraphView>();
  private state?: GraphState;
  private located?: Reply<'locate'>;
  /** Counts the changes of run, so that a slow reply does not undo a later one. */
  private moves = 0;

  constructor(
    private readonly root: HTMLElement,
    private readonly host: GraphHost,
    private readonly engine: LayoutEngine,
  ) {
    this.settings = host.restore() ?? { options: {}, session: '', arrangements: {} };
    this.parts = new Workbench(root, host, this);
    root.classList.toggle('no-minimap', !!this.settings.hidesMinimap);
  }

  get isReplaying(): boolean {
    return this.state?.subject.kind === 'stopped';
  }

  /** The state is sent again whenever the page is shown, so only what has changed may move the picture. */
  setState(state: GraphState): void {
    const { attempt, trace, selection, explorer } = this.parts;
    const { subject, cursor } = state;
    const last = this.state;
    this.state = state;
    const isNewTrace = state.trace?.id !== last?.trace?.id;
    if (isNewTrace) trace.stops = state.trace?.stops ?? [];
    if (differ(subject, last?.subject)) {
      this.root.dataset.replay = subject.kind;
      if (subject.kind === 'stopped' || subject.kind === 'file') attempt(this.moveTo(subject));
      else this.rest(subject.kind);
    } else if (this.located) {
      if (isNewTrace) attempt(trace.show(explorer.view));
      if (cursor && differ(cursor, last?.cursor)) attempt(selection.selectAt(cursor));
    }
  }

  async configure(changed: Partial<Settings>): Promise<void> {
    const { view } = this.parts.explorer;
    if (!this.located && (changed.options ?? changed.measure)) throw new Error(ENDED);
    Object.assign(this.settings, changed);
    this.host.save(this.settings);
    this.root.classList.toggle('no-minimap', !!this.settings.hidesMinimap);
    if (!view) return;
    if (changed.options) await this.showRun(view.at.run);
    else if ('measure' in changed) await this.parts.legend.show(changed.measure, view.at);
  }

  async showCurrent(): Promise<void> {
    const { view } = this.parts.explorer;
    if (view) view.neighbourhood = undefined;
    if (this.located) await this.showRun(this.located.at.run);
  }

  /** Shows a graph run of the replay's step, or a file's graph. With `staysPut`, a group that is shown alone remains so. */
  async showRun(run: number, staysPut = false): Promise<void> {
    const { located } = this;
    const { explorer, canvas, selection, toolbar, search, trace, legend, attempt } = this.parts;
    if (!located) return;
    const move = ++this.moves;
    const last = explorer.view;
    const at = { ...located.at, run, ...this.settings.options };
    const current = run === located.at.run ? await this.currentLinks(at) : [];
    if (move !== this.moves) return;
    const view = this.viewOf(at, located.runs[run]?.graph ?? 0);
    explorer.view = view;
    if (view !== last) {
      canvas.clearMarks();
      if (view.graph !== last?.graph || view.at.rank !== last.at.rank) selection.clear();
      search.refresh();
    }
    legend.prepare(this.isReplaying ? this.settings.measure : undefined, at);
    toolbar.showRuns(located.runs, run);
    canvas.mark({ current });
    attempt(trace.show(view));
    await Promise.all([
      explorer.follow(current.filter(({ path = [] }) => !staysPut || view.covers(path))),
      selection.refresh(),
    ]);
  }

  onDrawn(view: GraphView): void {
    const { parts } = this;
    this.host.save(this.settings);
    if (!this.located) return;
    parts.say(parts.canvas.scene.shapes.size > 0 ? '' : 'This graph has no operators.');
    if (this.isReplaying) parts.attempt(parts.legend.show(this.settings.measure, view.at));
  }

  private async moveTo(subject: Shown): Promise<void> {
    const { toolbar, selection } = this.parts;
    const move = ++this.moves;
    if (this.settings.session !== subject.session) {
      Object.assign(this.settings, { session: subject.session, arrangements: {} });
      this.views.clear();
      selection.clear();
    }
    const position = subject.kind === 'stopped' ? subject.position : undefined;
    const { rank = 0, step = 0, graph = 0 } = position ?? {};
    selection.hasSteps = !!position;
    if (!position) {
      // If the file can no longer be read, its last picture must not stand for it.
      this.located = undefined;
      this.parts.explorer.clear();
    }
    this.parts.say(position ? '' : 'Reading the file…');
    const located = await this.host.request('locate', { rank, step, graph });
    if (move !== this.moves) return;
    this.located = located;
    if (position) toolbar.showPosition(`Step ${step}`, position.pass, located.ranks > 1 && `rank ${rank}`);
    else
      toolbar.showPosition(located.runs.length > 1 ? `${located.runs.length} graphs` : (located.runs[0]?.label ?? ''));
    const stop = subject.kind === 'stopped' ? subject.stop : undefined;
    const isReloaded = stop === this.settings.stop;
    this.settings.stop = stop;
    await this.showRun(located.at.run, isReloaded);
  }

  private rest(kind: 'none' | 'ended'): void {
    const { canvas, toolbar, explorer } = this.parts;
    this.moves++;
    this.located = undefined;
    canvas.mark({ current: [] });
    toolbar.showRuns([], 0);
    if (kind === 'ended') toolbar.showPosition('Replay ended');
    if (!explorer.hasPicture) this.root.dataset.replay = 'none';
    this.parts.say(
      explorer.hasPicture ? ENDED : 'No replay is running. Open a training script and press F5 to see its graph here.',
    );
  }

  private viewOf(at: ViewAddress, graph: number): GraphView {
    const { options, arrangements } = this.settings;
    const key = [at.rank, graph, !!options.bookkeeping, !!options.unfolded].join();
    const arrangement = (arrangements[key] ??= { chosen: {}, unpacked: [], only: [] });
    const view = ensure(this.views, key, () => new GraphView(this.host, this.engine, at, graph, arrangement));
    view.at = at;
    return view;
  }

  private async currentLinks(at: ViewAddress): Promise<readonly NodeLink[]> {
    const subject = this.state?.subject;
    if (subject?.kind !== 'stopped') return [];
    const links = await this.host.request('links', { at, nodes: subject.position.nodes });
    const once = links.filter(({ pass }) => pass !== 'second forward');
    return once.length > 0 ? once : links;
  }
}
