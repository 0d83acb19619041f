/** Paints a scene as plain boxes and lines on a bitmap: for the minimap, and for more items than SVG can pan. */
import { groupBy } from '../../../analyzer/common/collections';
import type { Decor, Look } from '../scene/marks';
import type { Box } from '../scene/geometry';
import type { Scene, Shape } from '../scene/scene';

const LEVELS = 8;

/** CSS colours in terms of the variables of styles/graph.css. */
function colourOf({ item }: Shape, { current, selected, trace, match, paint }: Look = {}): string {
  if (current) return 'var(--current)';
  if (selected) return 'var(--selected)';
  if (trace || paint?.kind === 'nan') return 'var(--nan)';
  if (paint?.kind === 'inf') return 'var(--inf)';
  if (match) return 'var(--match)';
  if (paint?.level === undefined) return item.kind === 'group' ? 'var(--group)' : 'var(--wire)';
  return `color-mix(in srgb, var(--heat) ${20 + (Math.round(paint.level * LEVELS) * 80) / LEVELS}%, var(--paper))`;
}

/** Stretches `region` of the scene over the whole of the bitmap, which must be in the page to know the theme. */
export function sketch(bitmap: HTMLCanvasElement, scene: Scene, { looks }: Decor, region: Box): void {
  const pen = bitmap.getContext('2d');
  if (!pen) return;
  const use = (colour: string, opacity: number): void => {
    bitmap.style.color = colour;
    pen.fillStyle = pen.strokeStyle = getComputedStyle(bitmap).color;
    pen.globalAlpha = opacity;
  };
  const [across, down] = [bitmap.width / region.width, bitmap.height / region.height];
  const fill = ({ x, y, width, height }: Box, least: number): void =>
    pen.fillRect(
      (x - region.x) * across,
      (y - region.y) * down,
      Math.max(least, width * across),
      Math.max(least, height * down),
    );

  pen.clearRect(0, 0, bitmap.width, bitmap.height);
  const shapes = [...scene.shapes.values()].filter((shape) => overlaps(shape, region));
  use('var(--group)', 0.1);
  for (const shape of shapes) if (shape.open) fill(shape, 1);
  use('var(--wire)', 0.6);
  // Rows that are under a pixel apart leave no room for a line between them.
  for (const { start, end, stub } of down > 0.02 ? scene.wires : []) {
    if (stub) continue;
    pen.beginPath();
    pen.moveTo((start.x - region.x) * across, (start.y - region.y) * down);
    pen.lineTo((end.x - region.x) * across, (end.y - region.y) * down);
    pen.stroke();
  }
  const closed = shapes.filter(({ open }) => !open);
  const byColour = [...groupBy(closed, (shape) => colourOf(shape, looks.get(shape.item.id)))];
  // The rarest colours come last and larger, so that one marked node still shows among thousands.
  for (const [colour, members] of byColour.sort(([, a], [, b]) => b.length - a.length)) {
    use(colour, 0.9);
    for (const shape of members) fill(shape, members.length < 20 ? 3 : 1);
  }
}

export const overlaps = (a: Box, b: Box): boolean =>
  a.x <= b.x + b.width && b.x <= a.x + a.width && a.y <= b.y + b.height && b.y <= a.y + a.height;

export const contains = (outer: Box, inner: Box): boolean =>
  outer.x <= inner.x &&
  outer.y <= inner.y &&
  inner.x + inner.width <= outer.x + outer.width &&
  inner.y + inner.height <= outer.y + outer.height;
