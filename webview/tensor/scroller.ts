import { html } from '../dom';
import { clamp } from './parts';

/** Browsers cannot lay out much more than this, so a longer axis moves several cells for each pixel of the bar. */
const LONGEST_PIXELS = 4e6;

/** One direction of a scroll bar, in cells, however many there are. */
export class Scroller {
  /** The first cell on screen. */
  first = 0;
  /** How many cells fit whole. */
  fitting = 1;
  readonly spacer = html('div', { class: 'spacer' });
  private last = 0;
  private cell = 1;
  private synced = 0;
  private wheeled = 0;

  constructor(
    private readonly element: HTMLElement,
    private readonly offset: 'scrollTop' | 'scrollLeft',
  ) {}

  private get travel(): number {
    return Math.min(this.last * this.cell, LONGEST_PIXELS);
  }

  /** Whether a pixel of the bar is too coarse for the wheel. */
  get isCoarse(): boolean {
    return this.travel === LONGEST_PIXELS;
  }

  /** `header` is the part of the element that the labels take. */
  measure(count: number, cell: number, header: number): void {
    const isVertical = this.offset === 'scrollTop';
    const room = isVertical ? this.element.clientHeight : this.element.clientWidth;
    const before = this.travel;
    this.cell = cell;
    this.fitting = Math.max(1, Math.floor((room - header) / cell));
    this.last = Math.max(0, count - this.fitting);
    this.spacer.style[isVertical ? 'height' : 'width'] = `${this.travel && this.travel + room}px`;
    if (before !== this.travel) this.moveTo(this.first);
  }

  /** Takes over where the user has put the bar. */
  follow(): void {
    const offset = this.element[this.offset];
    if (offset === this.synced) return;
    this.synced = offset;
    this.first = offset >= this.travel - 1 ? this.last : Math.round((offset / this.travel) * this.last);
  }

  wheel(pixels: number): void {
    this.wheeled += pixels;
    const cells = Math.trunc(this.wheeled / this.cell);
    this.wheeled -= cells * this.cell;
    this.moveTo(this.first + cells);
  }

  /** A far cell comes to the middle, and a near one to the edge. */
  reveal(position: number): void {
    const nearest = clamp(this.first, position - this.fitting + 1, position);
    this.moveTo(Math.abs(nearest - this.first) > this.fitting ? position - (this.fitting >> 1) : nearest);
  }

  private moveTo(first: number): void {
    this.first = clamp(first, 0, this.last);
    this.element[this.offset] = this.last && (this.first / this.last) * this.travel;
    this.synced = this.element[this.offset];
  }
}
