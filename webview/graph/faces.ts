/** The lines of text on each item, and the size that they give it. */
import { count } from '../dom';
import type { GroupItem, NodeItem } from './protocol';

export const HEADER_HEIGHT = 24;
/** The room for the arrow that opens and closes a group. */
export const TWISTIE_WIDTH = 22;

const TITLE_FONT = '600 12px';
const NOTE_FONT = '10px';
const LONGEST_TEXT = 30;
const PADDING = 12;

export interface Face {
  readonly title: string;
  /** Small text below the title, or beside it on an open group. */
  readonly note?: string;
  readonly width: number;
  readonly height: number;
}

const ruler = new OffscreenCanvas(0, 0).getContext('2d');

function textWidth(text: string | undefined, font: string): number {
  if (!ruler || !text) return 0;
  ruler.font = `${font} ${getComputedStyle(document.body).fontFamily}`;
  return Math.ceil(ruler.measureText(text).width);
}

export const noteWidth = (text: string | undefined): number => textWidth(text, NOTE_FONT);

/** Cuts out the middle, since an operator's type is told by its start and a dotted name by its end. */
function shorten(text: string): string {
  const kept = LONGEST_TEXT / 2 - 1;
  return text.length > LONGEST_TEXT ? `${text.slice(0, kept)}…${text.slice(-kept)}` : text;
}

function face(fullTitle: string, note: string | undefined, extraWidth: number, leastWidth: number): Face {
  const title = shorten(fullTitle);
  const width = Math.max(textWidth(title, TITLE_FONT), noteWidth(note)) + extraWidth;
  return { title, note, width: Math.max(width, leastWidth), height: note ? 38 : 26 };
}

export function nodeFace({ kind, title, cell, weights }: NodeItem): Face {
  if (kind !== 'operator') return { ...face(title, undefined, 2 * PADDING, 44), height: 22 };
  const [first, ...others] = weights;
  const weight = first && `◆ ${shorten(first)}${others.length > 0 ? ` +${others.length}` : ''}`;
  return face(title, weight ?? (cell && shorten(cell)), 2 * PADDING, 72);
}

export function closedFace({ title, className, operators }: GroupItem): Face {
  const size = count(operators, 'op');
  return face(title, className ? `${shorten(className)} · ${size}` : size, TWISTIE_WIDTH + PADDING, 104);
}

/** The header of an open group, at its narrowest. */
export function headerFace(item: GroupItem): Face {
  const title = shorten(item.title);
  const note = item.className && shorten(item.className);
  const width = TWISTIE_WIDTH + textWidth(title, TITLE_FONT) + noteWidth(note) + 2 * PADDING;
  return { title, note, width, height: HEADER_HEIGHT };
}
