/** Colours the picture by the chosen measure, and says below it what the colours mean. */
import { iconButton } from '../../controls';
import { count, fill, html, type Child } from '../../dom';
import type { Canvas } from '../drawing/canvas';
import { COLOURINGS, paint, type Painting } from './colourings';
import type { GraphHost } from '../host';
import type { Measure, Shade, ViewAddress } from '../../../protocol/pages/graph';

export class Legend {
  private readonly keys = html('span', { class: 'keys', role: 'status' });
  readonly element: HTMLElement;
  /** The measure and the run that the colours on show belong to. */
  private subject?: string;
  private requests = 0;

  constructor(
    private readonly host: GraphHost,
    private readonly canvas: Canvas,
    onClose: () => void,
  ) {
    const close = iconButton('close', 'Stop colouring', onClose);
    this.element = html('footer', { class: 'strip legend', hidden: true }, this.keys, close);
  }

  /** The legend in words, or nothing while there is no colouring. */
  get caption(): string {
    return this.element.hidden ? '' : [...this.keys.children].map(({ textContent }) => textContent).join(' · ');
  }

  /** Takes the colours off if they belong to another measure or run, since reading the right ones takes a while. */
  prepare(measure: Measure | undefined, at: ViewAddress): void {
    const subject = JSON.stringify(measure && [measure, at]);
    if (subject === this.subject) return;
    this.subject = subject;
    this.requests++;
    this.canvas.mark({ paints: undefined });
    this.element.hidden = !measure;
    if (measure) this.say(measure, html('span', { class: 'muted' }, 'Reading…'));
  }

  async show(measure: Measure | undefined, at: ViewAddress): Promise<void> {
    this.prepare(measure, at);
    if (!measure) return;
    const request = ++this.requests;
    const ids = [...this.canvas.scene.shapes.values()].flatMap(({ item, open }) => (open ? [] : [item.id]));
    const shades = await this.host.request('shades', { at, measure, ids }).catch((error: unknown) => {
      if (request === this.requests) this.say(measure, html('span', { class: 'error' }, 'Could not be read'));
      throw error;
    });
    if (request !== this.requests) return;
    const painting = paint(COLOURINGS[measure], shades);
    this.canvas.mark({ paints: painting.paints });
    this.say(measure, ...keysOf(painting, Object.values(shades)));
  }

  private say(measure: Measure, ...keys: Child[]): void {
    const { label, quantity } = COLOURINGS[measure];
    this.keys.replaceChildren();
    fill(this.keys, {}, [html('strong', { title: quantity }, label), ...keys]);
  }
}

function keysOf({ range }: Painting, shades: readonly Shade[]): Child[] {
  const total = (name: 'nan' | 'inf' | 'unread' | 'read') => shades.reduce((sum, shade) => sum + shade[name], 0);
  const key = (kind: 'nan' | 'inf' | 'unread', sign: string, text: string) =>
    total(kind) > 0 && html('span', {}, html('span', { class: `key ${kind}` }, sign), ` ${text}`);
  const isClean = !range && total('read') > 0 && total('nan') + total('inf') === 0;
  return [
    range && html('span', {}, range[0], html('span', { class: 'ramp' }, ' to '), range[1]),
    isClean && html('span', {}, `none in ${count(total('read'), 'operator')}`),
    key('nan', shades.some(({ isVague }) => isVague) ? 'NaN or Inf' : 'NaN', count(total('nan'), 'op')),
    key('inf', 'Inf', count(total('inf'), 'op')),
    key('unread', '?', `${count(total('unread'), 'op')} not in the dump`),
    shades.some(({ ofWeight }) => ofWeight) && html('span', {}, '◆ of a weight'),
    shades.length === 0 && html('span', { class: 'muted' }, 'applies to nothing on show'),
  ];
}
