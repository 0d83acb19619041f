/** A tab of cards, one for each tag, or for each tag of each run. */
import { count, html, linkButton } from '../dom';
import { Slot } from '../tensor/parts';
import { filterField, notice } from './parts';
import type { Context, Scene, ShownRun, View } from './scene';

/** Each card reads and draws on its own, so they come this many at a time. */
const PAGE = 12;

export interface Card {
  readonly element: HTMLElement;
  draw(runs: readonly ShownRun[], scene: Scene): void;
  dispose?(): void;
}

export interface DeckKind {
  readonly kind: keyof ShownRun['tags'];
  /** Whether the runs share a tag's card. */
  readonly overlays: boolean;
  readonly controls?: readonly HTMLElement[];
  card(tag: string): Card;
}

const byName = new Intl.Collator('en', { numeric: true }).compare;
const isLoss = (tag: string): number => Number(/loss/i.test(tag));

export class Deck implements View {
  readonly element: HTMLElement;
  private readonly filter;
  private readonly grid = html('div', { class: 'cards' });
  private readonly footer = new Slot('more');
  private cards = new Map<string, Card>();
  private limit = PAGE;

  constructor(
    private readonly context: Context,
    private readonly deck: DeckKind,
  ) {
    this.filter = filterField('Filter tags', 'Filter tags', '', (tagFilter) => context.change({ tagFilter }));
    const controls = html('div', { class: 'controls' }, this.filter, ...(deck.controls ?? []));
    this.element = html('div', {}, controls, this.grid, this.footer.element);
  }

  draw(scene: Scene): void {
    const { kind, overlays } = this.deck;
    const { tagFilter } = scene.settings;
    if (this.filter.value !== tagFilter) this.filter.value = tagFilter;
    const byTag = new Map<string, ShownRun[]>();
    for (const run of scene.runs) for (const tag of run.tags[kind]) byTag.set(tag, [...(byTag.get(tag) ?? []), run]);
    const wanted = [...byTag]
      .filter(([tag]) => tag.toLowerCase().includes(tagFilter.trim().toLowerCase()))
      .sort(([a], [b]) => isLoss(b) - isLoss(a) || byName(a, b))
      .flatMap(([tag, runs]) => (overlays ? [runs] : runs.map((run) => [run])).map((own) => ({ tag, runs: own })));

    const before = this.cards;
    this.cards = new Map();
    const shown = wanted.slice(0, this.limit).map(({ tag, runs }) => {
      const key = JSON.stringify([tag, overlays || runs[0]!.folder]);
      const card = before.get(key) ?? this.deck.card(tag);
      this.cards.set(key, card);
      return { card, runs };
    });
    for (const [key, card] of before) if (!this.cards.has(key)) card.dispose?.();
    // Putting a card back where it already is would take the keyboard's focus from it.
    if ([...before.keys()].join() !== [...this.cards.keys()].join()) {
      this.grid.replaceChildren(...shown.map(({ card }) => card.element));
    }
    for (const { card, runs } of shown) card.draw(runs, scene);

    const hidden = wanted.length - shown.length;
    const empty = byTag.size > 0 ? 'No tag matches the filter.' : `No selected run has recorded any ${kind}s.`;
    this.footer.show([hidden, wanted.length === 0 && empty], () => [
      wanted.length === 0 && notice(empty),
      hidden > 0 && linkButton(`Show more (${count(hidden, 'card')} left)`, 'Show more', () => this.extend()),
    ]);
  }

  private extend(): void {
    this.limit += PAGE;
    this.context.change({});
  }
}
