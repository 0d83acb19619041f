/** The selected nodes: their marks, the details pane, and their ties with the editor. */
import type { NodeLink, SourcePoint, TensorAddress } from '../../protocol/pages/addresses';
import { DetailsPane } from '../details/pane';
import type { NodeDetails } from '../../protocol/pages/details';
import type { Explorer } from './explorer';
import type { Attempt, GraphHost } from './host';
import { afterPress } from './press';
import type { RequestArguments } from '../../protocol/pages/graph';

/** The output that stands for a node, if the dump holds it. */
export const mainTensor = ({ outputs }: NodeDetails): TensorAddress | undefined =>
  outputs.find(({ content }) => content.kind === 'elements' || content.kind === 'statistics')?.address;

export class Selection {
  readonly pane: DetailsPane;
  /** The node that the pane shows. */
  details?: NodeDetails;
  /** False for a graph without a dump. */
  hasSteps = true;
  /** Counts changes of selection, so that a slow reply does not undo a later one. */
  private changes = 0;
  /** Settles once the node that the user last picked is shown. */
  private picking: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly host: GraphHost,
    private readonly explorer: Explorer,
    attempt: Attempt,
    showMenu: (details: NodeDetails, button: HTMLElement) => void,
  ) {
    this.pane = new DetailsPane(host, {
      goTo: (link) => attempt(this.goTo(link).then(() => this.pane.focus())),
      reveal: (location) => attempt(host.request('reveal', location)),
      view: (tensor) => this.details && attempt(this.offer('open', this.details, tensor)),
      showMenu: (button) => this.details && showMenu(this.details, button),
      close: () => this.close(),
    });
  }

  async describe(node: number): Promise<NodeDetails> {
    const { view } = this.explorer;
    if (!view) throw new Error('No graph is shown.');
    return this.host.request('node', { at: view.at, node });
  }

  /** Shows a node's details, its expression in the editor, and its output in the timeline. */
  async select(node: number): Promise<void> {
    const loading = this.load(node);
    this.picking = loading.catch(() => undefined);
    const details = await loading;
    if (!details) return;
    this.explorer.canvas.reveal([details.path]);
    const tensor = mainTensor(details);
    await Promise.all([
      details.location && this.host.request('reveal', details.location),
      tensor && this.offer('select', details, tensor),
    ]);
  }

  async goTo(link: NodeLink): Promise<void> {
    await this.explorer.uncover(link);
    await this.select(link.node);
  }

  async walk(node: number, side: 'inputs' | 'outputs'): Promise<void> {
    const details = await this.describe(node);
    const links = details[side].flatMap(({ links }) => links).filter(({ path }) => path);
    const next = links.find(({ pass }) => pass === details.pass) ?? links[0];
    if (next) await this.goTo(next);
  }

  /** Selects the operators of the expression at the editor's cursor. An open pane turns to one of them. */
  async selectAt(point: SourcePoint): Promise<void> {
    const { view, canvas } = this.explorer;
    if (!view) return;
    const change = ++this.changes;
    const links = await this.host.request('cursor', { at: view.at, point });
    if (change !== this.changes) return;
    const shown = links.filter(({ path }) => path && view.covers(path));
    const pool = shown.length > 0 ? shown : links;
    const selected = pool.filter(({ pass }) => pass === pool[0]?.pass);
    // Of the calls of a cell, the one that is open deepest is the one that the user is looking at.
    const depthOf = ({ path = [] }: NodeLink) => path.filter((id) => canvas.scene.shapes.get(id)?.open).length;
    const [nearest] = selected.toSorted((a, b) => depthOf(b) - depthOf(a));
    if (!nearest) return this.details ? undefined : canvas.mark({ selected: [] });
    if (this.details && !(await this.load(nearest.node))) return;
    canvas.mark({ selected });
    await this.explorer.follow([nearest]);
  }

  /** Reads the details again, for another step or another outline of the same graph. */
  async refresh(): Promise<void> {
    // Reading the last node again would undo a click that has no answer yet.
    for (let awaited; awaited !== this.picking;) await (awaited = this.picking);
    if (this.details) await this.load(this.details.node);
  }

  clear(): void {
    this.changes++;
    this.details = undefined;
    this.pane.hide();
    this.explorer.canvas.mark({ selected: [], details: undefined });
  }

  close(): void {
    this.clear();
    this.explorer.canvas.focus();
  }

  /** Hands one of a node's tensors to the tensor viewer, or to the timeline. */
  async offer(
    action: RequestArguments<'tensor'>['action'],
    { title }: NodeDetails,
    tensor: TensorAddress,
  ): Promise<void> {
    const at = this.explorer.view?.at;
    const isMain = tensor.side !== 'input' && tensor.index === 0;
    if (at)
      await this.host.request('tensor', {
        at,
        action,
        tensor,
        title: isMain ? title : `${title} ${tensor.side} ${tensor.index}`,
      });
  }

  /** Returns nothing if the selection has changed meanwhile. */
  private async load(node: number): Promise<NodeDetails | undefined> {
    const at = this.explorer.view?.at;
    const change = ++this.changes;
    const details = await this.describe(node).catch((error: unknown) => {
      // The pane would otherwise go on showing the values of another node or step.
      if (change === this.changes) this.clear();
      throw error;
    });
    await afterPress();
    if (change !== this.changes || !at) return undefined;
    this.details = details;
    this.pane.show(at, details, this.hasSteps);
    this.explorer.canvas.mark({ selected: [details], details });
    return details;
  }
}
