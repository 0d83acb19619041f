/** The lines of text on each item, and the size that they give it. */
import { ensure } from '../../../analyzer/common/collections';
import { count } from '../../dom';
import type { GroupItem, NodeItem } from '../../../protocol/pages/graph';

export const HEADER_HEIGHT = 24;
/** The room for the arrow that opens and closes a group. */
export const TWISTIE_WIDTH = 22;

/** Between the pieces of text on one line. */
export const TEXT_GAP = 7;

const TITLE_FONT = '600 12px';
const NOTE_FONT = '10px';
const LONGEST_TEXT = 36;
const PADDING = 12;

export interface Face {
  readonly title: string;
  /** Small text below the title, or beside it on an open group. */
  readonly note?: string;
  /** Such as `×6`, after the title of a group of equal blocks. */
  readonly times?: string;
  readonly width: number;
  readonly height: number;
}

const ruler = new OffscreenCanvas(0, 0).getContext('2d');
const widths = new Map<string, number>();

function textWidth(text: string | undefined, font: string): number {
  if (!ruler || !text) return 0;
  return ensure(widths, `${font} ${text}`, () => {
    ruler.font = `${font} ${getComputedStyle(document.body).fontFamily}`;
    return Math.ceil(ruler.measureText(text).width);
  });
}

export const noteWidth = (text: string | undefined): number => textWidth(text, NOTE_FONT);

const titleWidth = (title: string, times: string | undefined): number =>
  textWidth(title, TITLE_FONT) + (times ? TEXT_GAP + textWidth(times, TITLE_FONT) : 0);

const timesOf = ({ repeats }: GroupItem): string | undefined =>
  repeats ? `×${repeats.toLocaleString('en')}` : undefined;

/** Cuts out the middle, since an operator's type is told by its start and a dotted name by its end. */
function shorten(text: string): string {
  const kept = LONGEST_TEXT / 2 - 1;
  return text.length > LONGEST_TEXT ? `${text.slice(0, kept)}…${text.slice(-kept)}` : text;
}

function face(
  fullTitle: string,
  note: string | undefined,
  extraWidth: number,
  leastWidth: number,
  times?: string,
): Face {
  const title = shorten(fullTitle);
  const width = Math.max(titleWidth(title, times), noteWidth(note)) + extraWidth;
  return { title, note, times, width: Math.max(width, leastWidth), height: note ? 38 : 26 };
}

export function nodeFace({ kind, title, cell, weights }: NodeItem): Face {
  if (kind !== 'operator') return { ...face(title, undefined, 2 * PADDING, 44), height: 22 };
  const [first, ...others] = weights;
  const weight = first && `◆ ${shorten(first)}${others.length > 0 ? ` +${others.length}` : ''}`;
  return face(title, weight ?? (cell && shorten(cell)), 2 * PADDING, 72);
}

export function closedFace(item: GroupItem): Face {
  const { title, className, operators } = item;
  const size = count(operators, 'op');
  return face(title, className ? `${shorten(className)} · ${size}` : size, TWISTIE_WIDTH + PADDING, 104, timesOf(item));
}

/** The header of an open group, at its narrowest. */
export function headerFace(item: GroupItem): Face {
  const title = shorten(item.title);
  const note = item.className && shorten(item.className);
  const times = timesOf(item);
  const width = TWISTIE_WIDTH + titleWidth(title, times) + noteWidth(note) + 2 * PADDING;
  return { title, note, times, width, height: HEADER_HEIGHT };
}
