/** The search field and its list of matches. */
import { plural } from '../../../analyzer/common/text';
import type { NodeLink } from '../../../protocol/pages/addresses';
import { iconButton } from '../../controls';
import { html } from '../../dom';
import { messageOf } from '../../host';
import type { Matches } from '../../../protocol/pages/graph';

const TYPING_PAUSE = 120;

export interface SearchActions {
  find(query: string): Promise<Matches>;
  mark(matches: readonly NodeLink[]): void;
  goTo(link: NodeLink): void;
  onClose(): void;
}

export class SearchBox {
  private readonly field = html('input', {
    role: 'combobox',
    'aria-label': 'Search the graph',
    'aria-controls': 'matches',
    placeholder: 'Name, type:MatMul, /regex/ or line:31',
    spellcheck: false,
  });
  private readonly tally = html('span', { class: 'tally muted', role: 'status' });
  private readonly list = html('div', {
    id: 'matches',
    class: 'matches',
    role: 'listbox',
    'aria-label': 'Matches',
    tabindex: -1,
  });
  readonly element: HTMLElement;
  private matches: Matches = { total: 0, first: [] };
  private chosen = -1;
  private timer?: number;
  /** The search for what the field holds, or nothing while the user types. */
  private pending?: Promise<void>;

  constructor(private readonly actions: SearchActions) {
    const row = html(
      'div',
      { class: 'strip' },
      this.field,
      this.tally,
      iconButton('close', 'Close the search', () => this.close()),
    );
    this.element = html('div', { class: 'search', role: 'search', hidden: true }, row, this.list);
    this.field.addEventListener('input', () => {
      clearTimeout(this.timer);
      this.pending = undefined;
      this.timer = setTimeout(() => this.refresh(), TYPING_PAUSE);
    });
    this.element.addEventListener('keydown', (event) => {
      const moves: Record<string, number> = { ArrowDown: 1, ArrowUp: -1, Enter: event.shiftKey ? -1 : 1 };
      const move = event.target === this.field && !event.isComposing ? moves[event.key] : undefined;
      if (event.key === 'Escape') this.close();
      else if (move) void this.step(move);
      else return;
      event.preventDefault();
      event.stopPropagation();
    });
  }

  open(): void {
    const wasHidden = this.element.hidden;
    this.element.hidden = false;
    this.field.focus();
    this.field.select();
    if (wasHidden) this.refresh();
  }

  /** Searches again, as is needed when another graph is shown. */
  refresh(): void {
    clearTimeout(this.timer);
    if (this.element.hidden) return;
    const query = this.field.value.trim();
    const found = query ? this.actions.find(query) : Promise.resolve(undefined);
    const pending: Promise<void> = found.then(
      (matches) => void (pending === this.pending && this.show(matches)),
      (error: unknown) => {
        if (pending !== this.pending) return;
        this.show(undefined);
        this.list.append(html('p', { class: 'error' }, messageOf(error)));
      },
    );
    this.pending = pending;
  }

  private close(): void {
    this.pending = undefined;
    this.element.hidden = true;
    this.show(undefined);
    this.actions.onClose();
  }

  private show(matches: Matches | undefined): void {
    const { total, first } = (this.matches = matches ?? { total: 0, first: [] });
    this.chosen = -1;
    const cut = total > first.length ? `first ${first.length} of ` : '';
    this.tally.textContent = matches ? `${cut}${total.toLocaleString('en')} ${plural(total, 'match', 'matches')}` : '';
    this.field.ariaExpanded = String(total > 0);
    this.field.removeAttribute('aria-activedescendant');
    this.list.replaceChildren(
      ...first.map(({ title, place }, index) => {
        const row = html('div', { id: `match-${index}`, role: 'option' }, title, html('span', {}, place));
        row.addEventListener('click', () => this.choose(index));
        return row;
      }),
    );
    this.actions.mark(first);
  }

  private async step(move: number): Promise<void> {
    if (!this.pending) this.refresh();
    await this.pending;
    const { length } = this.matches.first;
    this.choose((Math.max(this.chosen, move < 0 ? 0 : -1) + move + length) % length);
  }

  private choose(index: number): void {
    const [link, row] = [this.matches.first[index], this.list.children[index]];
    if (!link || !row) return;
    this.list.children[this.chosen]?.removeAttribute('aria-selected');
    this.chosen = index;
    row.ariaSelected = 'true';
    row.scrollIntoView({ block: 'nearest' });
    this.field.setAttribute('aria-activedescendant', row.id);
    this.field.focus();
    this.actions.goTo(link);
  }
}
