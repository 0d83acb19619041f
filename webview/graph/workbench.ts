/** The parts of the graph page, put together, and what each action of the user does with them. */
import { iconButton, textButton } from '../controls';
import { html } from '../dom';
import { messageOf } from '../host';
import { Toolbar } from '../toolbar';
import { Breadcrumbs } from './controls/breadcrumbs';
import { Canvas } from './drawing/canvas';
import { colourMenu, groupMenu, nodeMenu, viewMenu, type CommandContext, type Settings } from './controls/commands';
import { Explorer } from './explorer';
import { exportSvg } from './drawing/export';
import type { Attempt, GraphHost } from './host';
import { bindKeys } from './controls/keys';
import { Legend } from './controls/legend';
import { below, showMenu, type Menu } from './controls/menu';
import type { Shape } from './scene/scene';
import { SearchBox } from './controls/search';
import { Selection } from './selection';
import { TracePath } from './trace';
import type { GraphView } from './scene/view';
import { ZOOM_STEP } from './drawing/viewport';
import type { Point } from './scene/geometry';

/** What the workbench needs from the owner of the page's state. */
export interface Owner extends Pick<CommandContext, 'settings' | 'isReplaying'> {
  configure(changed: Partial<Settings>): Promise<void>;
  showRun(run: number): Promise<void>;
  showCurrent(): Promise<void>;
  onDrawn(view: GraphView): void;
}

export class Workbench {
  readonly canvas: Canvas;
  readonly explorer: Explorer;
  readonly selection: Selection;
  readonly search: SearchBox;
  readonly legend: Legend;
  readonly trace: TracePath;
  readonly toolbar: Toolbar;
  private readonly notice = html('p', { class: 'notice', role: 'alert' });

  /** Work that later work has cancelled has not failed. */
  readonly attempt: Attempt = (work) =>
    void work.catch((error: unknown) => {
      if (!(error instanceof DOMException && error.name === 'AbortError')) this.say(messageOf(error), true);
    });

  constructor(
    private readonly root: HTMLElement,
    private readonly host: GraphHost,
    private readonly owner: Owner,
  ) {
    const { attempt } = this;
    const pointer = {
      activate: (shape: Shape) =>
        attempt(shape.item.kind === 'group' ? explorer.toggle(shape) : selection.select(shape.item.node)),
      showMenu: (shape: Shape | undefined, point: Point) =>
        attempt(this.menuOf(shape).then((menu) => showMenu(menu, point))),
    };
    const canvas = (this.canvas = new Canvas({ ...pointer, cursorMoved: () => breadcrumbs.show() }));
    const explorer = (this.explorer = new Explorer(canvas, {
      busy: (isBusy) => (root.ariaBusy = isBusy ? 'true' : null),
      drawn: (view) => owner.onDrawn(view),
    }));
    const selection = (this.selection = new Selection(host, explorer, attempt, (details, button) =>
      showMenu(nodeMenu(this.commands, details), below(button)),
    ));
    const breadcrumbs: Breadcrumbs = new Breadcrumbs(explorer, attempt);
    this.legend = new Legend(host, canvas, () => attempt(owner.configure({ measure: undefined })));
    this.trace = new TracePath(host, canvas, (link) => attempt(selection.goTo(link)));
    this.search = new SearchBox({
      find: async (query) =>
        explorer.view ? host.request('search', { at: explorer.view.at, query }) : { total: 0, first: [] },
      mark: (matches) => canvas.mark({ matches }),
      goTo: (link) => attempt(selection.goTo(link)),
      onClose: () => canvas.focus(),
    });
    this.toolbar = new Toolbar(this.toolbarButtons(), (run) => attempt(owner.showRun(run)));

    bindKeys(canvas, {
      ...pointer,
      walk: ({ item }, side) => item.kind !== 'group' && attempt(selection.walk(item.node, side)),
      showNeighbourhood: ({ item }) =>
        item.kind !== 'group' &&
        attempt(selection.describe(item.node).then((node) => explorer.showNeighbourhood(node))),
      unpack: (shape) => shape.item.kind === 'group' && attempt(explorer.unpack(shape)),
      widen: () => attempt(explorer.widen()),
    });
    root.addEventListener('keydown', (event) => this.press(event));
    canvas.element.append(...this.overlays());
    const picture = html('div', { class: 'picture' }, canvas.element, this.trace.element, this.legend.element);
    const main = html('main', {}, picture, selection.pane.element);
    root.append(this.toolbar.element, this.search.element, breadcrumbs.element, this.notice, main);
  }

  say(text: string, isError = false): void {
    this.notice.textContent = text;
    this.notice.classList.toggle('error', isError);
  }

  private get commands(): CommandContext {
    const { host, explorer, selection, attempt, owner } = this;
    const { settings, isReplaying } = owner;
    const configure = (changed: Partial<Settings>) => owner.configure(changed);
    return { host, explorer, selection, attempt, settings, isReplaying, configure, saveSvg: () => this.saveSvg() };
  }

  private async menuOf(shape: Shape | undefined): Promise<Menu> {
    if (!shape) return viewMenu(this.commands);
    if (shape.item.kind === 'group') return groupMenu(this.commands, shape);
    return nodeMenu(this.commands, await this.selection.describe(shape.item.node));
  }

  private async saveSvg(): Promise<void> {
    const { caption } = this.legend;
    const text = exportSvg(this.canvas, caption && `Step ${this.explorer.view?.at.step} · ${caption}`);
    await this.host.request('saveSvg', { text });
  }

  private toolbarButtons(): HTMLElement[] {
    const colour = iconButton('colour', 'Colour by values', () => showMenu(colourMenu(this.commands), below(colour)));
    const more = iconButton('more', 'More actions', () => showMenu(viewMenu(this.commands), below(more)));
    const current = iconButton('current', 'Show the current operator', () => this.attempt(this.owner.showCurrent()));
    for (const button of [colour, current]) button.classList.add('needs-replay');
    return [iconButton('search', 'Search', () => this.search.open()), colour, current, more];
  }

  private overlays(): HTMLElement[] {
    const { canvas, explorer } = this;
    return [
      html(
        'div',
        { class: 'zoom' },
        iconButton('zoomIn', 'Zoom in', () => canvas.viewport.zoomBy(ZOOM_STEP)),
        iconButton('zoomOut', 'Zoom out', () => canvas.viewport.zoomBy(1 / ZOOM_STEP)),
        iconButton('fit', 'Fit the graph', () => canvas.viewport.fit(canvas.scene.bounds)),
      ),
      html(
        'div',
        { class: 'progress' },
        'Laying out…',
        textButton('Cancel', () => explorer.cancel()),
      ),
    ];
  }

  private press(event: KeyboardEvent): void {
    const { key, ctrlKey, metaKey, shiftKey, altKey } = event;
    const isFind =
      ctrlKey || metaKey
        ? key === 'f' && !shiftKey && !altKey
        : key === '/' && !(event.target instanceof HTMLInputElement);
    if (isFind) {
      // The editor would otherwise take the key for its own search too.
      event.stopPropagation();
      event.preventDefault();
      this.search.open();
    } else if (key === 'Escape') {
      if (this.root.ariaBusy) this.explorer.cancel();
      else this.selection.close();
    }
  }
}
