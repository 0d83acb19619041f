/** Moves about in a graph: opens groups, narrows and widens the picture, and draws it after each change. */
import { afterPress } from './press';
import type { ItemPath, NodeLink } from '../../protocol/pages/addresses';
import { count } from '../dom';
import type { Canvas } from './drawing/canvas';
import { ROOT_GROUP } from '../../protocol/pages/graph';
import { EMPTY_SCENE, handleOf, visibleShape, type Shape } from './scene/scene';
import type { GraphView } from './scene/view';

const MOST_UNPACKED = 20_000;
const USUAL_DEPTH = 2;

export interface ExplorerEvents {
  busy(isBusy: boolean): void;
  drawn(view: GraphView): void;
}

export class Explorer {
  /** The view that is asked for. Its picture may still be under way. */
  view?: GraphView;
  private drawn?: { readonly view: GraphView; readonly framing: string };
  private drawing = new AbortController();

  constructor(
    readonly canvas: Canvas,
    private readonly events: ExplorerEvents,
  ) {}

  get hasPicture(): boolean {
    return this.drawn !== undefined;
  }

  /** Draws the view anew, and cancels any drawing still under way. The item `anchor` stays where it is. */
  async redraw(anchor?: string): Promise<void> {
    const { view, canvas } = this;
    if (!view) return;
    this.drawing.abort();
    const drawing = (this.drawing = new AbortController());
    this.events.busy(true);
    try {
      const scene = await view.build(drawing.signal);
      await afterPress();
      drawing.signal.throwIfAborted();
      const isSame = view === this.drawn?.view && view.framing === this.drawn.framing;
      canvas.show(scene, anchor);
      if (isSame) canvas.viewport.tidy(scene.bounds);
      else canvas.viewport.start(scene.bounds);
      this.drawn = { view, framing: view.framing };
      this.events.drawn(view);
    } finally {
      if (drawing === this.drawing) this.events.busy(false);
    }
  }

  clear(): void {
    this.cancel();
    this.view = this.drawn = undefined;
    this.canvas.show(EMPTY_SCENE);
  }

  /** Stops the layout, and keeps the picture that is there. */
  cancel(): void {
    this.drawing.abort();
    this.view?.revert();
    this.events.busy(false);
  }

  /** Opens the groups around some nodes for as long as they are followed, and brings the nodes into view. */
  async follow(links: readonly NodeLink[]): Promise<void> {
    const { view, canvas } = this;
    const paths = links.flatMap(({ path }) => (path ? [path] : []));
    const [first] = paths;
    if (first && !view?.neighbourhood && !paths.some((path) => view?.covers(path))) view?.admit(first);
    view?.groups.follow(paths);
    await this.redraw(visibleShape(canvas.scene, first)?.item.id);
    canvas.reveal(paths);
  }

  /** Opens the groups around a node for good, and brings it into view. */
  async uncover(link: NodeLink): Promise<void> {
    const { view, canvas } = this;
    const { path } = link;
    if (!view || !path) return;
    const anchor = visibleShape(canvas.scene, path)?.item.id;
    if (view.neighbourhood) {
      if (!anchor) await this.showNeighbourhood(link, view.neighbourhood.depth);
    } else {
      view.admit(path);
      view.groups.choose(path.slice(0, -1), true);
      if (anchor !== path.at(-1)) await this.redraw(anchor);
    }
    canvas.reveal([path], true);
  }

  async toggle({ item, path, open }: Shape): Promise<void> {
    this.view?.groups.choose(path, !open);
    await this.redraw(item.id);
    this.canvas.reveal([path]);
  }

  /** Opens everything inside a group, or inside all that is shown. */
  async unpack(shape?: Shape): Promise<void> {
    const { view, canvas } = this;
    const closed = [...canvas.scene.shapes.values()].filter(({ open }) => !open);
    const operators = (shape ? [shape] : closed).reduce(
      (sum, { item }) => sum + (item.kind === 'group' ? item.operators : 1),
      0,
    );
    if (operators > MOST_UNPACKED) {
      throw new Error(
        `That is ${count(operators, 'operator')}. At most ${MOST_UNPACKED.toLocaleString('en')} open at once: choose a smaller group.`,
      );
    }
    if (shape) view?.groups.choose(shape.path, true);
    view?.groups.unpack(shape?.item.id ?? view.arrangement.only.at(-1) ?? ROOT_GROUP);
    await this.redraw(shape?.item.id);
  }

  async reset(): Promise<void> {
    this.view?.showOnly([]);
    this.view?.groups.reset();
    await this.redraw();
    this.canvas.viewport.start(this.canvas.scene.bounds);
  }

  async showOnly(path: ItemPath): Promise<void> {
    this.view?.showOnly(path);
    await this.redraw();
  }

  async showNeighbourhood(centre: NodeLink, depth = USUAL_DEPTH): Promise<void> {
    if (this.view) this.view.neighbourhood = { centre, depth };
    await this.redraw();
    this.canvas.reveal([centre.path]);
  }

  /** Leaves a neighbourhood, or shows the group around the one that is shown alone. */
  async widen(): Promise<void> {
    const { view, canvas } = this;
    if (!view) return;
    const { neighbourhood, arrangement } = view;
    const path = neighbourhood?.centre.path ?? arrangement.only;
    view.showOnly(neighbourhood ? arrangement.only : path.slice(0, -1));
    view.admit(path);
    view.groups.choose(path.slice(0, -1), true);
    await this.redraw();
    canvas.reveal([path]);
  }

  focusOn(path: ItemPath): void {
    const shape = visibleShape(this.canvas.scene, path);
    if (!shape) return;
    this.canvas.moveCursor(shape, true);
    this.canvas.viewport.reveal(handleOf(shape));
  }
}
