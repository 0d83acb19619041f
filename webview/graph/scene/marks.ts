/** Works out what to mark on a scene's shapes and wires, from what is known about nodes. */
import { ensure, groupBy } from '../../../analyzer/common/collections';
import type { NodeLink } from '../../../protocol/pages/addresses';
import type { NodeDetails } from '../../../protocol/pages/details';
import type { Paint } from '../controls/colourings';
import { visibleShape, type Scene } from './scene';
import { farWire, type Wire } from './wires';

export interface Marks {
  /** The operators that the replay stands at. */
  readonly current?: readonly NodeLink[];
  readonly selected?: readonly NodeLink[];
  /** The node whose producers and consumers stand out. */
  readonly details?: NodeDetails;
  readonly matches?: readonly NodeLink[];
  /** The stretch of an origin trace that lies in this graph run, with each operator's number in the whole, from 0. */
  readonly trace?: readonly (NodeLink & { readonly number: number })[];
  /** By item id. */
  readonly paints?: ReadonlyMap<string, Paint>;
}

/** The marks of one shape. A closed group has those of the nodes that it hides. */
export interface Look {
  current?: boolean;
  selected?: boolean;
  match?: boolean;
  role?: 'producer' | 'consumer' | 'forward' | 'backward';
  trace?: string;
  paint?: Paint;
}

type Emphasis = 'selected' | 'traced' | 'gradient';

export interface Decor {
  readonly looks: ReadonlyMap<string, Look>;
  /** Drawn over the scene's wires. A far one joins two shapes between which the layout left no room for a wire. */
  readonly wires: readonly (Pick<Wire, 'line' | 'arrow'> & { readonly kind: Emphasis | `${Emphasis} far` })[];
}

export function decorate(scene: Scene, marks: Marks): Decor {
  const looks = new Map<string, Look>();
  const lookOf = (link: NodeLink): Look => {
    const shape = visibleShape(scene, link.path);
    return shape ? ensure(looks, shape.item.id, () => ({})) : {};
  };
  for (const [id, paint] of marks.paints ?? []) if (!scene.shapes.get(id)?.open) looks.set(id, { paint });
  for (const link of marks.current ?? []) lookOf(link).current = true;
  for (const link of marks.selected ?? []) lookOf(link).selected = true;
  for (const link of marks.matches ?? []) lookOf(link).match = true;

  const { details, trace = [] } = marks;
  const wires = new WireMarker(scene);
  const relate = (link: NodeLink, role: Look['role']): void => {
    const look = lookOf(link);
    if (!look.selected) look.role ??= role;
  };
  if (details) {
    if (details.forward) {
      relate(details.forward, 'forward');
      wires.bridge(details.forward, details, 'gradient');
    }
    for (const link of details.backward) {
      relate(link, 'backward');
      wires.bridge(details, link, 'gradient');
    }
    for (const link of details.inputs.flatMap(({ links }) => links)) {
      relate(link, 'producer');
      wires.follow(link, details, 'selected');
    }
    for (const link of details.outputs.flatMap(({ links }) => links)) {
      relate(link, 'consumer');
      wires.follow(details, link, 'selected');
    }
  }
  trace.forEach((stop, position) => {
    lookOf(stop).trace ??= stop.number === 0 ? 'origin' : String(stop.number);
    const last = trace[position - 1];
    if (last?.number === stop.number - 1) wires.follow(last, stop, 'traced');
  });
  return { looks, wires: [...wires.marked.values()] };
}

class WireMarker {
  readonly marked = new Map<Wire | string, Decor['wires'][number]>();
  private byProducer?: Map<number, { wire: Wire }[]>;

  constructor(private readonly scene: Scene) {}

  /** Marks the wires that carry a value from one node to another, through the borders of the groups between them. */
  follow(source: NodeLink, target: NodeLink, kind: Emphasis): void {
    const [start, end] = [source, target].map(({ path }) => visibleShape(this.scene, path));
    if (!start || !end || start === end) return;
    this.byProducer ??= groupBy(
      this.scene.wires.flatMap((wire) => wire.values.map((value) => ({ wire, node: parseInt(value) }))),
      ({ node }) => node,
    );
    const leadsThere = ({ to }: Wire): boolean => {
      const [group = '', border] = to.split('/');
      return border === 'outlet' ? !end.path.includes(group) : end.path.includes(to);
    };
    const way = (this.byProducer.get(source.node) ?? []).map(({ wire }) => wire).filter(leadsThere);
    const isWhole =
      way.some(({ from }) => from === start.item.id) &&
      way.some(({ to }) => to === end.item.id) &&
      !way.some(({ stub }) => stub);
    if (!isWhole) return this.bridge(source, target, kind);
    for (const wire of way) this.marked.set(wire, { line: wire.line, arrow: wire.arrow, kind });
  }

  bridge(source: NodeLink, target: NodeLink, kind: Emphasis): void {
    const [start, end] = [source, target].map(({ path }) => visibleShape(this.scene, path));
    if (!start || !end || start === end) return;
    // Nearly every forward operator feeds the backward pass, so a curve to that whole pass would say nothing.
    if (kind !== 'traced' && end.item.kind === 'group' && end.item.isPass) return;
    const key = `${start.item.id} ${end.item.id}`;
    if (kind === 'traced' || !this.marked.has(key))
      this.marked.set(key, { ...farWire(start, end), kind: `${kind} far` });
  }
}
