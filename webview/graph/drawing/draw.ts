/** The SVG elements for the shapes and wires of a scene. */
import { count, svg } from '../../dom';
import { ICONS } from '../../icons';
import { HEADER_HEIGHT, noteWidth, TEXT_GAP, TWISTIE_WIDTH } from './faces';
import type { Look } from '../scene/marks';
import type { Shape } from '../scene/scene';
import type { Wire } from '../scene/wires';

const CORNER = 5;

export function drawShape(shape: Shape): SVGGElement {
  const { item, x, y, open, path } = shape;
  const attributes = {
    class: `item ${item.kind}${open ? ' open' : ''}`,
    transform: `translate(${x} ${y})`,
    role: 'treeitem',
    tabindex: -1,
    'aria-level': path.length,
    'aria-expanded': item.kind === 'group' ? open : undefined,
    'data-id': item.id,
    'data-node-type': item.kind === 'group' ? undefined : item.type,
    'data-group': item.kind === 'group' ? item.title : undefined,
  };
  const parts = item.kind !== 'group' ? nodeParts(shape) : open ? headerParts(shape) : closedParts(shape);
  const height = open ? HEADER_HEIGHT : shape.height;
  return svg(
    'g',
    attributes,
    svg('title'),
    ...parts,
    svg('rect', { class: 'ring', x: -3, y: -3, width: shape.width + 6, height: height + 6, rx: CORNER + 2 }),
    svg('path', { class: 'pointer', d: `M-14 ${height / 2 - 6}l9 6l-9 6z` }),
    svg('g', { class: 'badges' }),
  );
}

/** Puts the marks on an element from `drawShape`, in place of those it had. Each mark has words as well as a colour. */
export function dress(element: SVGGElement, shape: Shape, { current, selected, match, role, trace, paint }: Look = {}) {
  const attributes = {
    'aria-current': current,
    'aria-selected': selected,
    'data-match': match,
    'data-role': role,
    'data-trace': trace,
    'data-paint': paint?.kind,
  };
  for (const [name, value] of Object.entries(attributes)) {
    if (value) element.setAttribute(name, String(value));
    else element.removeAttribute(name);
  }
  element.style.setProperty('--level', String(paint?.level ?? 0));
  const tag = trace ?? role ?? (match ? 'match' : undefined);
  const description = [...describe(shape), paint?.description, trace && `origin trace: ${trace}`, role].filter(Boolean);
  element.setAttribute('aria-label', description.join(', '));
  element.firstElementChild?.replaceChildren(description.join('\n'));
  element.lastElementChild?.replaceChildren(
    ...(tag ? [badge('tag', tag, shape.width)] : []),
    ...(paint?.text ? [badge('value', paint.text, shape.width)] : []),
  );
}

/** A few words on a top corner of a box. They keep clear of the arrow in its middle. */
function badge(kind: 'tag' | 'value', text: string, boxWidth: number): SVGGElement {
  const width = Math.max(14, noteWidth(text) + 10);
  const overhang = Math.max(7, width + 6 - boxWidth / 2);
  const x = kind === 'tag' ? -overhang : boxWidth + overhang - width;
  return svg(
    'g',
    { class: `badge ${kind}`, transform: `translate(${x} -9)` },
    svg('rect', { width, height: 14, rx: 7 }),
    svg('text', { x: width / 2, y: 10.5 }, text),
  );
}

/** The background of an open group. It is apart from the header, since it lies under the wires and takes no clicks. */
export function drawFrame({ x, y, width, height }: Shape): SVGRectElement {
  return svg('rect', { class: 'frame', x, y, width, height, rx: CORNER });
}

export function drawWire({ line, arrow }: Pick<Wire, 'line' | 'arrow'>, kind: string): SVGGElement {
  return svg(
    'g',
    { class: `wire ${kind}` },
    svg('path', { class: 'line', d: line }),
    arrow && svg('path', { class: 'arrow', d: arrow }),
  );
}

export function drawLabel({ label }: Wire): SVGTextElement[] {
  return label ? [svg('text', { class: 'shape-label', x: label.x, y: label.y }, label.text)] : [];
}

function describe({ item }: Shape): string[] {
  const lines =
    item.kind === 'group'
      ? [
          item.title,
          item.className,
          item.repeats ? count(item.repeats, 'repeat') : undefined,
          count(item.operators, 'operator'),
        ]
      : [item.title, item.cell && `in ${item.cell}`, ...item.weights.map((weight) => `reads ${weight}`)];
  return lines.filter((line) => line !== undefined);
}

function nodeParts({ item, face, width, height }: Shape): SVGElement[] {
  const rx = item.kind === 'input' || item.kind === 'result' ? height / 2 : CORNER;
  return [svg('rect', { class: 'body', width, height, rx }), ...textLines(face, width / 2, height)];
}

function closedParts({ face, width, height }: Shape): SVGElement[] {
  const cards = face.times ? [7, 3.5] : [];
  return [
    ...cards.map((offset) =>
      svg('rect', { class: 'card', x: offset, y: offset, width, height: height - 2 * offset, rx: CORNER }),
    ),
    svg('rect', { class: 'body', width, height, rx: CORNER }),
    svg('rect', { class: 'tint', width, height, rx: CORNER }),
    twistie('right', height),
    ...textLines(face, TWISTIE_WIDTH, height),
  ];
}

function headerParts({ face, width }: Shape): SVGElement[] {
  const corner = `a${CORNER} ${CORNER} 0 0 1 ${CORNER}`;
  const band = `M0 ${HEADER_HEIGHT}V${CORNER}${corner} ${-CORNER}H${width - CORNER}${corner} ${CORNER}V${HEADER_HEIGHT}z`;
  const note = face.note && svg('tspan', { class: 'note', dx: TEXT_GAP }, face.note);
  return [
    svg('path', { class: 'tint', d: band }),
    twistie('down', HEADER_HEIGHT),
    svg('text', { class: 'title', x: TWISTIE_WIDTH, y: HEADER_HEIGHT / 2 + 4 }, face.title, timesOf(face), note),
  ];
}

function twistie(direction: 'right' | 'down', height: number): SVGElement {
  return svg('path', { class: 'twistie', d: ICONS[direction], transform: `translate(4 ${height / 2 - 8})` });
}

const timesOf = ({ times }: Shape['face']) => times && svg('tspan', { class: 'times', dx: TEXT_GAP }, times);

function textLines(face: Shape['face'], x: number, height: number): SVGElement[] {
  const { title, note } = face;
  if (!note) return [svg('text', { class: 'title', x, y: height / 2 + 4 }, title)];
  return [
    svg('text', { class: 'title', x, y: 16 }, title, timesOf(face)),
    svg('text', { class: 'note', x, y: 30 }, note),
  ];
}
