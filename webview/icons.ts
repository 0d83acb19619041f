import { svg } from './dom';

/** Strokes on a 16 by 16 grid. */
export const ICONS = {
  zoomIn: 'M8 3v10M3 8h10',
  zoomOut: 'M3 8h10',
  fit: 'M2.5 6V2.5H6M10 2.5h3.5V6M13.5 10v3.5H10M6 13.5H2.5V10',
  current: 'M8 4a4 4 0 1 0 0 8a4 4 0 1 0 0-8M8 1v5M8 10v5M1 8h5M10 8h5',
  close: 'M4 4l8 8M12 4l-8 8',
  left: 'M10 4L6 8l4 4',
  right: 'M6 4l4 4l-4 4',
  up: 'M4 10l4-4l4 4',
  down: 'M4 6l4 4l4-4',
  search: 'M9.5 2.5a4 4 0 1 0 0 8a4 4 0 1 0 0-8M6.6 9.4L2 14',
  more: 'M2.5 8h2M7 8h2M11.5 8h2',
  check: 'M3 8.5l3.5 3.5L13 4.5',
  colour: 'M8 2C6 5 3.8 7.3 3.8 9.8a4.2 4.2 0 0 0 8.4 0C12.2 7.3 10 5 8 2z',
  open: 'M9 2.5h4.5V7M13.5 2.5L7.5 8.5M6.5 3.5h-4v10h10v-4',
} as const;

export type IconName = keyof typeof ICONS;

export const icon = (name: IconName): SVGSVGElement =>
  svg('svg', { class: 'icon', viewBox: '0 0 16 16', 'aria-hidden': true }, svg('path', { d: ICONS[name] }));
