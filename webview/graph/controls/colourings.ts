/** The ways to colour a graph by a step's values. A new measure needs a row here and one in the adapter's table. */
import { scaleLinear, scaleLog } from 'd3-scale';
import { count } from '../../dom';
import type { Measure, Shade } from '../../../protocol/pages/graph';

export interface Colouring {
  readonly label: string;
  /** What an operator's number is. A colouring without it shows only NaN and Inf. */
  readonly quantity?: string;
  /** A share runs from 0 to 1. Other numbers span orders of magnitude. */
  readonly isShare?: boolean;
}

export const COLOURINGS: Readonly<Record<Measure, Colouring>> = {
  nonFinite: { label: 'NaN and Inf' },
  magnitude: { label: 'Magnitude', quantity: 'largest absolute value' },
  zeros: { label: 'Share of zeros', quantity: 'share of zeros', isShare: true },
  gradient: { label: 'Gradient size', quantity: 'L2 norm of the gradient' },
  error: { label: 'Error against baseline', quantity: "largest error, as a share of the baseline's root mean square" },
};

export interface Paint {
  readonly kind: 'nan' | 'inf' | 'value' | 'unread' | 'clean';
  /** From 0 to 1 along the scale. */
  readonly level?: number;
  /** What the item's badge says. */
  readonly text: string;
  readonly description: string;
}

export interface Painting {
  readonly paints: ReadonlyMap<string, Paint>;
  /** The two ends of the scale, if any item has a number. */
  readonly range?: readonly [string, string];
}

function format(value: number, { isShare }: Colouring): string {
  // Only a tensor that is all zeros may read 100%.
  if (isShare) return value > 0 && value < 0.01 ? '<1%' : `${Math.floor(value * 100 + 1e-9)}%`;
  const isPlain = value === 0 || (value >= 0.01 && value < 1000);
  return isPlain ? String(Number(value.toPrecision(3))) : value.toExponential(1).replace('+', '');
}

export function paint(colouring: Colouring, shades: Readonly<Record<string, Shade>>): Painting {
  const positive = Object.values(shades).flatMap(({ value }) => (value ? [value] : []));
  const least = positive.reduce((a, b) => Math.min(a, b), Infinity);
  const most = positive.reduce((a, b) => Math.max(a, b), 0);
  const [low, high] = colouring.isShare ? [0, 1] : [least, most];
  const scale = colouring.isShare ? scaleLinear() : scaleLog([low, high], [0.1, 1]);

  const paintOf = ({ value, ofWeight, isVague, nan, inf, unread, read }: Shade): Paint => {
    const isGroup = read + unread > 1;
    const within = (operators: number) => (isGroup ? ` in ${count(operators, 'operator')}` : '');
    const gap = unread > 0 ? [`not in the dump${within(unread)}`] : [];
    if (nan + inf > 0) {
      const found = Object.entries({ [isVague ? 'NaN or Inf' : 'NaN']: nan, Inf: inf }).filter(
        ([, operators]) => operators > 0,
      );
      return {
        kind: nan > 0 ? 'nan' : 'inf',
        text: found.map(([name, operators]) => (isGroup ? `${operators} ${name}` : name)).join(', '),
        description: [...found.map(([name, operators]) => name + within(operators)), ...gap].join(', '),
      };
    }
    if (value === undefined) {
      if (unread === 0) return { kind: 'clean', text: '', description: 'all finite' };
      return { kind: 'unread', text: isGroup ? `${unread} ?` : '?', description: gap.join() };
    }
    const text = format(value, colouring);
    const quantity = `${isGroup ? 'at most ' : ''}${text}: ${colouring.quantity}${ofWeight ? ' of a weight' : ''}`;
    return {
      kind: 'value',
      level: value > 0 ? scale(value) : 0,
      text: `${ofWeight ? '◆ ' : ''}${text}${unread > 0 ? ' ?' : ''}`,
      description: [quantity, ...gap].join(', '),
    };
  };
  return {
    paints: new Map(Object.entries(shades).map(([id, shade]) => [id, paintOf(shade)])),
    range: colouring.quantity && high >= low ? [format(low, colouring), format(high, colouring)] : undefined,
  };
}
