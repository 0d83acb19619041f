/** Small parts that the tensor viewer and the timeline share. */
import { digitsFor } from '../../analyzer/common/text';
import { type Child, fill, html, linkButton } from '../dom';

/** A number in a few digits, for axes and summaries. */
export function brief(value: number, digits = 4): string {
  if (!Number.isFinite(value)) return Number.isNaN(value) ? 'nan' : value > 0 ? 'inf' : '-inf';
  const size = Math.abs(value);
  if (Number.isInteger(value) && size < 1e6) return String(value);
  if (size >= 1e-3 && size < 1e6) return String(Number(value.toPrecision(digits)));
  return value.toExponential(digits - 1).replace(/\.?0*e\+?/, 'e');
}

/** `brief` for the numbers of a range, with more digits where its ends lie close together. */
export const briefWithin =
  (min: number, max: number, digits = 4) =>
  (value: number): string =>
    brief(value, digitsFor(min, max, digits));

export function bytesText(bytes: number): string {
  return bytes < 2 ** 30 ? `${brief(bytes / 2 ** 20, 3)} MB` : `${brief(bytes / 2 ** 30, 3)} GB`;
}

export const clamp = (value: number, low: number, high: number): number => Math.max(low, Math.min(value, high));

export const upTo = (length: number): number[] => Array.from({ length }, (_, i) => i);

/** Runs `work` before the next paint, once however often it is asked for. */
export function eachFrame(work: () => void): () => void {
  let due = false;
  return () => {
    if (due) return;
    due = true;
    requestAnimationFrame(() => {
      due = false;
      work();
    });
  };
}

/** Hears of a press of the main button, and of the moves that follow while it is held. */
export function onDrag(element: HTMLElement, listener: (event: PointerEvent, isPress: boolean) => void): void {
  element.addEventListener('pointerdown', (event) => {
    if (event.button !== 0) return;
    element.setPointerCapture(event.pointerId);
    listener(event, true);
  });
  element.addEventListener('pointermove', (event) => {
    if (element.hasPointerCapture(event.pointerId)) listener(event, false);
  });
}

/** An element that is built again only when what it shows changes, so that clicks and typing in it are not lost. */
export class Slot {
  readonly element: HTMLElement;
  private key?: string;

  constructor(className: string, role?: string) {
    this.element = html('div', { class: className, role });
  }

  show(content: unknown, build: () => Child[]): void {
    const key = JSON.stringify([content]);
    if (key === this.key) return;
    this.key = key;
    const { activeElement } = document;
    const focused = this.element.contains(activeElement) && activeElement?.getAttribute('title');
    this.element.replaceChildren();
    fill(this.element, {}, build());
    if (!focused) return;
    // The toolkit's controls can take the focus only once they are drawn.
    const twin = this.element.querySelector<HTMLElement>(`[title="${CSS.escape(focused)}"]`);
    requestAnimationFrame(() => twin?.focus());
  }
}

/** The errors of failed requests, with a way to send them again. */
export class Errors extends Slot {
  constructor(private readonly retry: () => void) {
    super('errors', 'alert');
  }

  list(errors: readonly (string | undefined)[]): void {
    const texts = [...new Set(errors)].filter((text) => text !== undefined);
    this.show(texts, () => [
      ...texts.map((text) => html('span', { class: 'error' }, text)),
      texts.length > 0 && linkButton('Try again', 'Send the request again', this.retry),
    ]);
  }
}

/** A colour scale from 0 to 1 as a bar, with labels spread evenly under it. */
export function colourBar(colourAt: (share: number) => string, labels: readonly string[]): HTMLElement {
  const bar = html('div', { class: 'bar' });
  const stops = upTo(17).map((i) => colourAt(i / 16));
  bar.style.background = `linear-gradient(to right, ${stops.join()})`;
  const ticks = html('div', { class: 'ticks' }, ...labels.map((label) => html('span', {}, label)));
  return html('div', { class: 'colour-bar', role: 'img', 'aria-label': `Colours: ${labels.join(', ')}` }, bar, ticks);
}
