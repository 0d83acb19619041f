/** The picture as an SVG file that needs no style sheet, theme or script. */
import { ensure } from '../../../analyzer/common/collections';
import { svg } from '../../dom';
import type { Canvas } from './canvas';
import { drawShape, dress } from './draw';
import { noteWidth } from './faces';
import { backdrop, layer } from './renderer';

const MARGIN = 16;
const CAPTION_HEIGHT = 20;

const PAINTED = ['fill', 'fill-opacity', 'stroke', 'stroke-width', 'stroke-dasharray', 'stroke-linejoin'];
const LETTERED = [...PAINTED, 'font-family', 'font-size', 'font-weight', 'font-style', 'text-anchor', 'paint-order'];

const INTERACTIVE = ['style', 'tabindex', 'role'];

/** XML cannot hold these characters, even as references. */
const UNWRITABLE = /[^\t\n\r -\uD7FF\uE000-\uFFFD\u{10000}-\u{10FFFF}]/gu;

const pixel = new OffscreenCanvas(1, 1).getContext('2d', { willReadFrequently: true });
const plainColours = new Map<string, string>();

/** A mixed colour is computed in a notation that only browsers read. */
function plain(value: string): string {
  if (!pixel || !value.startsWith('color(')) return value;
  return ensure(plainColours, value, () => {
    pixel.reset();
    pixel.fillStyle = value;
    pixel.fillRect(0, 0, 1, 1);
    return `rgb(${pixel.getImageData(0, 0, 1, 1).data.slice(0, 3).join(', ')})`;
  });
}

/** Everything that is open, in view or not, with its marks. `caption` stands below it. */
export function exportSvg({ scene, decor, element: stage }: Canvas, caption: string): string {
  const shapes = [...scene.shapes.values()];
  const items = shapes.map((shape) => {
    const element = drawShape(shape);
    dress(element, shape, decor.looks.get(shape.item.id));
    return element;
  });
  const content = layer([...backdrop(shapes, scene.wires, decor), layer(items)]);
  const file = stage.appendChild(svg('svg', { class: 'canvas' }, content));
  const box = content.getBBox();
  const [x, y] = [Math.floor(box.x - MARGIN), Math.floor(box.y - MARGIN)];
  const width = Math.ceil(Math.max(box.width, noteWidth(caption)) + 2 * MARGIN);
  const height = Math.ceil(box.height + 2 * MARGIN + (caption ? CAPTION_HEIGHT : 0));
  file.prepend(svg('rect', { class: 'paper', x, y, width, height }));
  if (caption) file.append(svg('text', { class: 'note', x: x + MARGIN, y: y + height - MARGIN }, caption));

  // Every style is read before any is written, or the browser would work them out again for each element.
  const styled = [...file.querySelectorAll('rect, path, text, tspan')].map((element) => {
    const style = getComputedStyle(element);
    const names = element instanceof SVGTextContentElement ? LETTERED : PAINTED;
    return {
      element,
      isHidden: style.display === 'none',
      values: names.map((name) => [name, style.getPropertyValue(name)] as const),
    };
  });
  file.remove();
  for (const { element, isHidden, values } of styled) {
    if (isHidden) element.remove();
    else for (const [name, value] of values) element.setAttribute(name, plain(value));
  }
  for (const item of items) {
    for (const attribute of [...item.attributes])
      if (INTERACTIVE.includes(attribute.name)) item.removeAttributeNode(attribute);
  }
  for (const [name, value] of Object.entries({ width, height, viewBox: `${x} ${y} ${width} ${height}` })) {
    file.setAttribute(name, String(value));
  }
  return new XMLSerializer().serializeToString(file).replace(UNWRITABLE, '\uFFFD');
}
