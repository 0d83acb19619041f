/** The line under the viewer: the cursor's exact value, the selection, and copying and saving. */
import { count, html, linkButton } from '../dom';
import { messageOf } from '../host';
import type { Layout } from './layout';
import { Slot } from './parts';
import type { Cells, Excerpt } from '../../protocol/pages/tensor';
import { Query } from './query';
import type { Context } from './view';

const sizeOf = ({ region }: Excerpt): string =>
  count(
    region.ranges.reduce((product, { size }) => product * size, 1),
    'element',
  );

function valueText({ texts: [text], sides }: Cells): string {
  if (!sides) return ` = ${text}`;
  return ` = ${sides.own[0]} − ${sides.other[0]} = ${text}${sides.far[0] ? '' : ' (within tolerance)'}`;
}

export class Footer {
  private readonly reading = html('code', { class: 'reading' });
  private readonly actions = new Slot('actions end');
  private readonly notice = html('span', { class: 'note', role: 'status', hidden: '' });
  readonly element = html('footer', { class: 'row' }, this.notice, this.reading, this.actions.element);
  readonly query: Query<Cells>;

  /** `layout` gives the layout as of the last key, which may not have been drawn yet. */
  constructor(
    private readonly context: Context,
    private readonly layout: () => Layout | undefined,
  ) {
    this.query = new Query(context.redraw);
    // The editor takes Ctrl+C from a page and gives it back as this event.
    document.addEventListener('copy', (event) => {
      const isInElements = document.activeElement?.matches('.grid, .tiles');
      const layout = this.layout();
      if (!isInElements || !layout) return;
      event.preventDefault();
      void this.copy(layout.excerpt(layout.selection ?? {}));
    });
  }

  draw(layout?: Layout): void {
    this.element.hidden = !layout;
    if (!layout) return this.query.reset();
    const region = layout.part({});
    const cells = this.query.get(region, () => this.context.ask('cell', { region }));
    const { selection } = layout;
    const value = selection ? ` ${sizeOf(layout.excerpt())}` : cells ? valueText(cells) : '';
    this.reading.textContent = `[${layout.text(selection ?? {}) || '()'}]${value}`;
    const what = selection ? 'selection' : 'slice';
    this.actions.show(what, () => [
      selection && linkButton('Zoom', 'Make the selection the slice', () => this.zoom()),
      linkButton(`Copy ${what}`, 'Copy as tab-separated rows', () => void this.copy(this.layout()!.excerpt())),
      linkButton('Save…', `Save the ${what} as .npy or CSV`, () => void this.save(this.layout()!.excerpt())),
    ]);
  }

  /** Shows a text until the user's next change. */
  say(text: string, isError = false): void {
    this.notice.textContent = text;
    this.notice.hidden = !text;
    this.notice.classList.toggle('error', isError);
  }

  private zoom(): void {
    const layout = this.layout()!;
    this.context.change({ slice: layout.text(layout.selection!), cursor: [], anchor: undefined });
  }

  private copy(excerpt: Excerpt): Promise<void> {
    return this.report(this.context.ask('copy', excerpt).then(() => `Copied ${sizeOf(excerpt)}.`));
  }

  private save(excerpt: Excerpt): Promise<void> {
    const saving = this.context.ask('save', excerpt);
    return this.report(saving.then(({ file }) => (file ? `Saved ${sizeOf(excerpt)} to ${file}.` : '')));
  }

  private report(outcome: Promise<string>): Promise<void> {
    return outcome.then(
      (text) => this.say(text),
      (error: unknown) => this.say(messageOf(error), true),
    );
  }
}
