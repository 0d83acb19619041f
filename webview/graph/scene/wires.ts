/** Turns the edges of one laid-out group into curves with labels. */
import { groupBy } from '../../../analyzer/common/collections';
import { count } from '../../dom';
import type { Lane, Layout } from '../../layout/engine';
import { ALL_VALUES, type Edge } from '../../../protocol/pages/graph';
import type { Box, Point } from './geometry';

const ARROW_LENGTH = 6;
/** A labelled wire runs straight for this long, beside its label. */
const LABEL_HEIGHT = 11;
const PORT_SPACING = 14;
const STUB_LENGTH = 12;

export interface Terminal extends Box {
  readonly rowBottom: number;
  /** True for an inlet or outlet of the group being routed. */
  readonly border: boolean;
  /** For an open group, the x at which each value enters and leaves. */
  readonly inlets: ReadonlyMap<string, number>;
  readonly outlets: ReadonlyMap<string, number>;
}

export interface Wire {
  readonly from: string;
  readonly to: string;
  readonly values: readonly string[];
  /** Where it leaves its source and where it reaches its target. */
  readonly start: Point;
  readonly end: Point;
  /** SVG path data. */
  readonly line: string;
  readonly arrow?: string;
  /** True for an edge that was left out of the layout. Only its two ends are drawn. */
  readonly stub: boolean;
  readonly label?: Point & { readonly text: string };
}

/** The values of one edge that share both ends. */
interface Strand {
  readonly edge: Edge;
  readonly values: Edge['values'][number][];
  readonly source: Terminal;
  readonly target: Terminal;
  readonly lanes: readonly Lane[] | undefined;
  readonly startX: number;
  readonly inletX: number | undefined;
}

const middle = (box: Box): number => box.x + box.width / 2;

export function routeWires(
  edges: readonly Edge[],
  routes: Layout['routes'],
  terminals: ReadonlyMap<string, Terminal>,
  origin: Point,
): Wire[] {
  const strands = edges.flatMap((edge, index) => {
    const lanes = routes[index]?.map(({ x, top, bottom }) => ({
      x: origin.x + x,
      top: origin.y + top,
      bottom: origin.y + bottom,
    }));
    return splitEdge(edge, lanes, terminals);
  });
  const routed = strands.filter(({ lanes }) => lanes);
  const bySource = groupBy(routed, ({ source }) => source);
  const byTarget = groupBy(routed, ({ target }) => target);
  return strands.map((strand) => {
    const { edge, source, target, lanes } = strand;
    const ends = { from: edge.from, to: edge.to, values: strand.values.map((value) => value.id) };
    if (!lanes) return { ...ends, ...stub(source, target), stub: true };
    const start = { x: strand.startX, y: source.y + source.height };
    const end = { x: strand.inletX ?? entryX(strand, byTarget.get(target) ?? []), y: target.y };
    const label = labelOf(strand, bySource.get(source) ?? [], end);
    const arrow = target.border ? undefined : arrowAt(end);
    return { ...ends, start, end, line: curve(strand, lanes, end), arrow, label, stub: false };
  });
}

function splitEdge(edge: Edge, lanes: Strand['lanes'], terminals: ReadonlyMap<string, Terminal>): Strand[] {
  const source = terminals.get(edge.from);
  const target = terminals.get(edge.to);
  if (!source || !target) return [];
  const strands = new Map<string, Strand>();
  for (const value of edge.values) {
    const startX = source.outlets.get(value.id) ?? source.outlets.get(ALL_VALUES) ?? middle(source);
    const inletX = target.inlets.get(value.id) ?? target.inlets.get(ALL_VALUES);
    const key = lanes ? `${startX} ${inletX}` : 'stub';
    const strand = strands.get(key) ?? { edge, values: [], source, target, lanes, startX, inletX };
    strand.values.push(value);
    strands.set(key, strand);
  }
  return [...strands.values()];
}

/** Spreads the wires that enter a box along its top, in the order in which they arrive. */
function entryX(strand: Strand, arriving: readonly Strand[]): number {
  const approach = ({ lanes, startX }: Strand): number => lanes?.at(-1)?.x ?? startX;
  const { target } = strand;
  const entering = arriving.toSorted((a, b) => approach(a) - approach(b));
  const spacing = Math.min(PORT_SPACING, target.width / (entering.length + 1));
  // A wire that arrives head-on stays straight, as long as the others still fit beside it.
  const straight = entering.findIndex((other) => Math.abs(approach(other) - middle(target)) < 1);
  const fits = Math.max(straight, entering.length - 1 - straight) * spacing < target.width / 2 - 4;
  const centre = straight >= 0 && fits ? straight : (entering.length - 1) / 2;
  return middle(target) + (entering.indexOf(strand) - centre) * spacing;
}

function shapeText({ values, edge }: Strand): string | undefined {
  return values.length > 1 ? count(values.length + (edge.omitted ?? 0), 'tensor') : values[0]?.shape;
}

/** A label stands once below its source. Where different shapes leave the same point, each stands at its target, and counts are left out. */
function labelOf(strand: Strand, leaving: readonly Strand[], end: Point): Wire['label'] {
  const { source, startX } = strand;
  const text = shapeText(strand);
  if (!text || source.border || strand.target.border) return undefined;
  const siblings = leaving.filter((other) => other.startX === startX && !other.target.border);
  if (siblings.some((other) => shapeText(other) !== text)) {
    return strand.values.length === 1 ? { text, x: end.x + 6, y: end.y - 5 } : undefined;
  }
  return siblings[0] === strand ? { text, x: startX + 5, y: source.y + source.height + LABEL_HEIGHT } : undefined;
}

/** Wires bend only in the gaps between rows, so they never cross a box. */
function curve({ source, target, startX }: Strand, lanes: readonly Lane[], end: Point): string {
  const arrowBase = end.y - (target.border ? 0 : ARROW_LENGTH);
  const stops = [...lanes, { x: end.x, top: arrowBase, bottom: arrowBase }];
  const room = (stops[0]?.top ?? arrowBase) - source.rowBottom;
  let at = { x: startX, y: source.rowBottom + (room > 2 * LABEL_HEIGHT ? LABEL_HEIGHT : 0) };
  let line = `M${startX} ${source.y + source.height}V${at.y}`;
  for (const { x, top, bottom } of stops) {
    const half = (at.y + top) / 2;
    line += `C${at.x} ${half} ${x} ${half} ${x} ${top}V${bottom}`;
    at = { x, y: bottom };
  }
  return line;
}

const arrowAt = ({ x, y }: Point): string => `M${x} ${y}l-3.5 ${-ARROW_LENGTH}h7z`;

function stub(source: Terminal, target: Terminal): Pick<Wire, 'start' | 'end' | 'line' | 'arrow'> {
  const start = { x: source.x + Math.min(10, source.width), y: source.y + source.height };
  const end = { x: target.x + Math.min(10, target.width), y: target.y };
  return {
    start,
    end,
    line: `M${start.x} ${start.y}v${STUB_LENGTH}M${end.x} ${end.y}v${-STUB_LENGTH - ARROW_LENGTH}`,
    arrow: arrowAt(end),
  };
}

/** A curve that bows out to the right, for a link that the layout made no room for. */
export function farWire(source: Box, target: Box): Pick<Wire, 'line' | 'arrow'> {
  const side = (box: Box): Point => ({ x: box.x + box.width, y: box.y + Math.min(box.height / 2, 19) });
  const [start, end] = [side(source), side(target)];
  const bow = Math.max(start.x, end.x) + 40 + Math.min(120, Math.abs(end.y - start.y) / 6);
  return {
    line: `M${start.x} ${start.y}C${bow} ${start.y} ${bow} ${end.y} ${end.x + ARROW_LENGTH} ${end.y}`,
    arrow: `M${end.x} ${end.y}l${ARROW_LENGTH} -3.5v7z`,
  };
}
