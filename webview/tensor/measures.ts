/** The slice's statistics, and the jumps to its extremes, its NaNs and its differences. */
import { fromFigure } from '../../protocol/adapter/tensor';
import { type Child, html, linkButton } from '../dom';
import type { Layout } from './layout';
import { brief, briefWithin, Slot } from './parts';
import type { Index, Sought, Summary } from '../../protocol/pages/tensor';
import { Query } from './query';
import type { Context } from './view';

/** A larger slice is read whole only when the user asks. */
const MOST_UNASKED = 2 ** 24;

const SOUGHT = { nan: 'NaN', inf: 'Inf', far: 'difference' };

export class Measures {
  private readonly slot = new Slot('row measures');
  readonly element = this.slot.element;
  readonly summary: Query<Summary>;
  readonly search: Query<{ readonly at?: Index }>;
  private layout?: Layout;
  /** The region that the user has asked to have measured. */
  private wanted?: string;
  private goal?: {
    readonly key: string;
    readonly target: Sought | 'min' | 'max';
    readonly from: Index;
    readonly turn: number;
  };
  private turns = 0;
  /** The last element that a search found. From there, the next one goes on. */
  private found?: string;

  constructor(
    private readonly context: Context,
    private readonly jump: (to: Index) => void,
    private readonly say: (text: string) => void,
  ) {
    this.summary = new Query(context.redraw);
    this.search = new Query(context.redraw);
  }

  draw(layout?: Layout): Summary | undefined {
    this.layout = layout;
    const key = JSON.stringify(layout?.region);
    const isWanted = layout && (layout.count <= MOST_UNASKED || this.wanted === key);
    if (this.goal && this.goal.key !== key) this.stop('find');
    if (!isWanted) this.stop('summary');
    if (!layout) return void this.slot.show(null, () => []);
    const { region } = layout;
    const summary = isWanted ? this.summary.get(region, () => this.context.ask('summary', { region })) : undefined;
    this.pursue(layout, summary);
    const isLarge = layout.count > MOST_UNASKED;
    const isReading = isLarge && (this.summary.busy || this.search.busy);
    const isCompared = region.against !== undefined;
    this.slot.show([summary, isReading, isLarge, isCompared], () => [
      ...this.figures(summary, isCompared),
      isReading && html('span', { class: 'muted' }, 'Reading…'),
      isReading && linkButton('Stop', 'Stop reading', () => this.cancel()),
      isLarge &&
        !isReading &&
        !summary &&
        linkButton('Measure', 'Read the whole slice for its statistics', () => this.measure()),
    ]);
    return summary;
  }

  private figures(summary: Summary | undefined, isCompared: boolean): Child[] {
    const figure = (name: string, text?: string) =>
      [html('span', { class: 'muted' }, name), text && ` ${text}`] as Child[];
    const plain = (name: string, text: string) => html('span', {}, ...figure(name, text));
    const button = (target: Sought | 'min' | 'max', title: string, text: string) =>
      linkButton(text, title, () => this.seek(target));
    const tally = (sought: Sought, number: number | undefined, name: string): Child => {
      if (number === 0) return plain(name, '0');
      const text = number === undefined ? `Next ${SOUGHT[sought]}` : `${name} ${number.toLocaleString('en')}`;
      return html(
        'span',
        { class: number ? 'warning' : undefined },
        button(sought, `Go to the next ${SOUGHT[sought]}`, text),
      );
    };
    const { finite } = summary ?? {};
    const within = briefWithin(finite?.min.value ?? 0, finite?.max.value ?? 0);
    const extreme = (which: 'min' | 'max'): Child =>
      (finite || !summary) &&
      button(which, `Go to the ${which}imum`, finite ? `${which} ${within(finite[which].value)}` : which);
    return [
      isCompared && tally('far', summary?.far, 'beyond tolerance'),
      extreme('min'),
      extreme('max'),
      finite && plain('mean', within(fromFigure(finite.mean))),
      finite && plain('std', brief(fromFigure(finite.std))),
      summary && plain('zeros', summary.zeros.toLocaleString('en')),
      tally('nan', summary?.nans, 'NaN'),
      tally('inf', summary?.infinities, 'Inf'),
    ];
  }

  private measure(): void {
    this.wanted = JSON.stringify(this.layout?.region);
    this.context.redraw();
  }

  private seek(target: Sought | 'min' | 'max'): void {
    if (!this.layout) return;
    this.goal = { key: JSON.stringify(this.layout.region), target, from: this.layout.cursor, turn: ++this.turns };
    if (target === 'min' || target === 'max') this.measure();
    else this.context.redraw();
  }

  /** Makes the jump that was asked for, once its place is known. */
  private pursue({ region }: Layout, summary?: Summary): void {
    if (!this.goal) return;
    const { target, from, key } = this.goal;
    const isExtreme = target === 'min' || target === 'max';
    // The cursor starts on the first element, which the first search must not pass over.
    const skip = from.some((at) => at > 0) || this.found === [key, target, from].join();
    const result = isExtreme
      ? summary && { at: summary.finite?.[target].at }
      : this.search.get(this.goal, () => this.context.ask('find', { region, sought: target, from, skip }));
    if (!result) return;
    this.goal = undefined;
    this.found = [key, target, result.at].join();
    if (result.at) this.jump(result.at);
    else this.say(`The slice has no ${isExtreme ? 'finite element' : SOUGHT[target]}.`);
  }

  private cancel(): void {
    this.stop('find');
    if (this.summary.busy) this.wanted = undefined;
    this.context.redraw();
  }

  private stop(kind: 'summary' | 'find'): void {
    const query = kind === 'find' ? this.search : this.summary;
    if (query.busy) void this.context.ask('cancel', [kind]);
    if (kind === 'find') this.goal = undefined;
    query.reset();
  }
}
