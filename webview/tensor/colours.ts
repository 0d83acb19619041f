/** Colours for values. */
import { scaleLinear, scaleSymlog } from 'd3-scale';
import { interpolateRdBu, interpolateViridis } from 'd3-scale-chromatic';
import { briefWithin, clamp, colourBar, upTo } from './parts';

/** No scale has these colours. */
export const NAN_COLOUR = '#ff2bd6';
export const INF_COLOUR = '#ff9500';

const LOG_DECADES = 6;

export type Rgb = readonly [number, number, number];

/** Takes both forms in which d3 writes a colour. */
export function rgbOf(colour: string): Rgb {
  const parts = colour.startsWith('#') ? colour.match(/\w\w/g)!.map((hex) => `0x${hex}`) : colour.match(/\d+/g)!;
  return parts.map(Number) as unknown as Rgb;
}

const diverging = (share: number): string => interpolateRdBu(1 - share);

/** Values of both signs get blue and red around zero. Others get one scale from the least to the greatest. */
export function paletteOf(min: number, max: number, log = false) {
  const isSigned = min < 0 && max > 0;
  const reach = Math.max(Math.abs(min), Math.abs(max)) || 1;
  // Working in fractions of the reach keeps the widest and the narrowest ranges from overflowing.
  const scale = log ? scaleSymlog().constant(10 ** -LOG_DECADES) : scaleLinear();
  scale.domain(isSigned ? [-1, 1] : [min / reach, max / reach]);
  const colourAt = isSigned ? diverging : interpolateViridis;
  let table: Rgb[] | undefined;
  return {
    rgb(value: number): Rgb {
      table ??= upTo(256).map((i) => rgbOf(colourAt(i / 255)));
      return table[Math.round(clamp(scale(value / reach), 0, 1) * 255)]!;
    },
    /** A wash that text stays readable on. */
    tint(value: number): string {
      const strength = clamp(Math.abs(value) / reach, 0, 1) * 0.34;
      return `rgb(${value < 0 ? '50 130 230' : '235 95 60'} / ${strength.toFixed(3)})`;
    },
    legend: (): HTMLElement =>
      colourBar(colourAt, [0, 0.5, 1].map((share) => scale.invert(share) * reach).map(briefWithin(min, max, 3))),
  };
}
