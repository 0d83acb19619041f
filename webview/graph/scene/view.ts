/** One graph as the user has arranged it: all of it, one group of it, or the neighbourhood of a node. */
import type { ItemPath, NodeLink } from '../../../protocol/pages/addresses';
import type { LayoutEngine } from '../../layout/engine';
import { Groups } from './groups';
import type { Arrangement, GraphHost } from '../host';
import { ROOT_GROUP, type GroupItem, type ViewAddress } from '../../../protocol/pages/graph';
import { SceneBuilder, type Scene } from './scene';

export interface Neighbourhood {
  readonly centre: NodeLink;
  readonly depth: number;
  /** True when there were too many nodes to show all. */
  isCut?: boolean;
}

export class GraphView {
  readonly groups: Groups;
  neighbourhood?: Neighbourhood;
  /** The groups of the passes, if the graph has more than one. */
  passes: readonly GroupItem[] = [];
  private readonly builder: SceneBuilder;
  private built: Arrangement;

  constructor(
    private readonly host: GraphHost,
    engine: LayoutEngine,
    /** The run whose values are shown. */
    public at: ViewAddress,
    readonly graph: number,
    readonly arrangement: Arrangement,
  ) {
    this.groups = new Groups((id) => host.request('group', { at: this.at, id }), arrangement);
    this.builder = new SceneBuilder(engine);
    this.built = structuredClone(arrangement);
  }

  /** Differs between pictures that have little in common. */
  get framing(): string {
    const { neighbourhood } = this;
    return neighbourhood ? `${neighbourhood.centre.node} ${neighbourhood.depth}` : this.arrangement.only.join();
  }

  /** Shows one group, or with an empty path the whole graph. */
  showOnly(path: ItemPath): void {
    this.neighbourhood = undefined;
    this.arrangement.only = path;
    this.groups.choose(path, true);
  }

  covers(path: ItemPath): boolean {
    return this.arrangement.only.every((id, depth) => path[depth] === id);
  }

  /** If the item lies outside the group on show, turns to its pass, or to the whole of a graph without passes. */
  admit(path: ItemPath): void {
    if (!this.covers(path)) this.showOnly(this.passes.length > 0 ? path.slice(0, 1) : []);
  }

  /** Returns to the arrangement of the last picture. */
  revert(): void {
    Object.assign(this.arrangement, structuredClone(this.built));
  }

  async build(signal: AbortSignal): Promise<Scene> {
    const { groups, neighbourhood, arrangement } = this;
    let top = await groups.contents(ROOT_GROUP);
    this.passes = top.items.flatMap((item) => (item.kind === 'group' && item.isPass ? [item] : []));
    if (neighbourhood) {
      const { centre, depth } = neighbourhood;
      const near = await this.host.request('neighbourhood', { at: this.at, node: centre.node, depth });
      neighbourhood.isCut = !near.complete;
      return this.builder.build(groups, near, [], signal);
    }
    const around = arrangement.only.slice(0, -1);
    for (const id of around) top = await groups.contents(id);
    const only = arrangement.only.at(-1);
    if (only) top = { items: top.items.filter(({ id }) => id === only), edges: [] };
    const scene = await this.builder.build(groups, top, around, signal);
    this.built = structuredClone(arrangement);
    return scene;
  }
}
