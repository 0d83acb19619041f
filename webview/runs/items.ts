/** The tabs whose cards show one step at a time: histograms, images, tensors and landscapes. */
import { type Child, fill, html } from '../dom';
import { messageOf } from '../host';
import { type Card, Deck } from './deck';
import { histogramFacts, RIDGES, ridges } from './histograms';
import { landscapeMap } from './landscape';
import { runName, slider, swatch } from './parts';
import { attemptName, type DataRequests, type ItemData, type ItemKind } from '../../protocol/pages/runs';
import type { Context, ShownRun, View } from './scene';
import { tensorLine } from './tensor-line';
import { Turns } from './turns';

/** A canvas needs no address, which the page's security policy would have to allow. */
async function picture(base64: string, label: string): Promise<Child[]> {
  const bytes = Uint8Array.from(atob(base64), (character) => character.charCodeAt(0));
  const bitmap = await createImageBitmap(new Blob([bytes]));
  const { width, height } = bitmap;
  const canvas = html('canvas', { class: 'image', width, height, role: 'img', 'aria-label': label });
  canvas.getContext('2d')?.drawImage(bitmap, 0, 0);
  return [canvas, html('div', { class: 'muted' }, `${width} × ${height} pixels`)];
}

class ItemCard implements Card {
  readonly element: HTMLElement;
  private readonly run = html('span', { class: 'muted' });
  private readonly body = html('div', { class: 'body' });
  private readonly step = html('output');
  private readonly slider = slider('Step', { max: 0, step: 1 }, (index) => this.choose(index));
  private readonly turns = new Turns((error) => this.show([html('p', { class: 'error' }, messageOf(error))]));
  /** Unset, the card follows the latest. */
  private index?: number;
  private sample?: { readonly version: string; readonly histograms: DataRequests['histograms']['reply'] };

  constructor(
    private readonly context: Context,
    private readonly kind: ItemKind,
    private readonly tag: string,
  ) {
    const header = html('header', {}, html('h2', {}, tag), this.run);
    const stepper = html('div', { class: 'stepper' }, this.step, this.slider);
    this.element = html('section', { class: `card ${kind}` }, header, stepper, this.body);
  }

  draw([run]: readonly ShownRun[]): void {
    const { kind, tag, index } = this;
    const { folder, version, colour, name } = run!;
    this.turns.run([index, version, colour], async () => {
      const { data, error, ...place } = await this.context.host.request('item', { folder, kind, tag, index });
      const own = this.context.colourOf(folder, place.attempt);
      this.run.replaceChildren(swatch(own), runName(attemptName(name, place.attempt)));
      // All landscapes are recorded as step 0.
      this.step.value = kind === 'landscape' ? '' : `Step ${place.step}`;
      Object.assign(this.slider, { max: place.count - 1, hidden: place.count < 2, ariaValueText: this.step.value });
      if (index === this.index) this.slider.valueAsNumber = place.index;
      this.show(data ? await this.paint(data, { ...run!, colour: own }, place.index) : [html('p', { class: 'error' }, error)]);
    });
  }

  private show(children: Child[]): void {
    this.body.replaceChildren();
    fill(this.body, {}, children);
  }

  private choose(index: number): void {
    this.index = index < Number(this.slider.max) ? index : undefined;
    this.context.change({});
  }

  private async paint(data: ItemData, { folder, version, colour }: ShownRun, index: number): Promise<Child[]> {
    const { tag, context } = this;
    switch (data.kind) {
      case 'image':
        return picture(data.base64, tag);
      case 'landscape':
        return landscapeMap(data.landscape);
      case 'tensor': {
        const open = () => context.report(context.host.request('open', { kind: 'tensor', folder, tag, index }));
        return [tensorLine(data.tensor, open)];
      }
      case 'histogram': {
        if (this.sample?.version !== version) {
          this.sample = {
            version,
            histograms: await context.host.request('histograms', { folder, tag, most: RIDGES }),
          };
        }
        const chosen = { ...data.histogram, index };
        return [ridges(this.sample.histograms, chosen, colour, (other) => this.choose(other)), histogramFacts(chosen)];
      }
    }
  }
}

export const itemsView = (context: Context, kind: ItemKind): View =>
  new Deck(context, { kind, overlays: false, card: (tag) => new ItemCard(context, kind, tag) });
