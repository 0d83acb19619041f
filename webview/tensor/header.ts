/** The rows above the viewer's tabs: what is shown, of which step, its slice, and what it is compared with. */
import type { StepAddress } from '../../protocol/adapter/tensor';
import { checkbox, dropdown, textField } from '../controls';
import { html, linkButton } from '../dom';
import { comparisonName, type Located, shapeText } from './contents';
import { Slot } from './parts';
import type { ViewerState } from '../../protocol/pages/tensor';
import type { Change, Comparison, Settings } from './settings';

const COMPARISONS: Readonly<Record<Comparison['kind'], string>> = {
  nothing: 'No comparison',
  previous: 'Minus previous step',
  step: 'Minus another step',
  rank: 'Minus another rank',
  baseline: 'Minus the baseline',
  file: 'Minus a .npy file…',
};

/** A field for a number that is not negative. Anything else is marked, and changes nothing. */
function numberField(label: string, title: string, value: number, isWhole: boolean, use: (value: number) => void) {
  const field = textField(title, '');
  field.value = !isWhole && value > 0 && value < 1e-3 ? value.toExponential() : String(value);
  field.addEventListener('change', () => {
    const typed = field.value.trim() ? Number(field.value) : NaN;
    const isValid = typed >= 0 && (isWhole ? Number.isSafeInteger(typed) : Number.isFinite(typed));
    complaint.hidden = isValid;
    if (isValid) use(typed);
  });
  const complaint = html(
    'span',
    { class: 'error', hidden: '' },
    isWhole ? 'Type a whole number.' : 'Type a number, such as 1e-5.',
  );
  return html('span', { class: 'field' }, label, field, complaint);
}

export class Header {
  private readonly title = new Slot('row title');
  private readonly place = new Slot('row place');
  private readonly comparison = new Slot('row comparison');
  private readonly slice = textField('NumPy slice', 'Slice, such as 0, :, 2:10');
  private readonly chooser = new Slot('chooser');
  private readonly complaint = new Slot('errors', 'alert');
  readonly element = html(
    'header',
    {},
    this.title.element,
    this.place.element,
    html('div', { class: 'row slice' }, this.slice, this.chooser.element),
    this.complaint.element,
    this.comparison.element,
  );
  private sliceText = '';
  private at: StepAddress = { rank: 0, step: 0 };
  /** Grows when the list of comparisons has to be set back to the one in force. */
  private choices = 0;

  constructor(
    private readonly change: Change,
    private readonly chooseFile: () => Promise<string | undefined>,
  ) {
    this.slice.addEventListener('change', () => change({ slice: this.slice.value, cursor: [], anchor: undefined }));
  }

  draw(state: ViewerState, settings: Settings, own?: Located, other?: Located): void {
    const { title, where } = state.kind === 'file' ? { ...state, where: undefined } : state.subject;
    const elements = own?.content.kind === 'elements' ? own.content : undefined;
    const type = elements && `${elements.source.dtype} ${shapeText(elements.source)}`;
    const { comparison, slice } = settings;
    const minus = comparison.kind !== 'nothing' && `minus ${comparisonName(comparison, other)}`;
    this.title.show([title, where, type, minus, elements?.note], () => [
      html('h1', {}, html('code', {}, title)),
      minus && html('strong', { class: 'minus' }, minus),
      type && html('code', { class: 'type' }, type),
      where && html('span', { class: 'muted end' }, where),
      elements?.note && html('span', { class: 'warning note' }, elements.note),
    ]);
    if (slice !== this.sliceText) this.slice.value = this.sliceText = slice;
    this.slice.parentElement!.hidden = !own;
    const isReplayed = state.kind === 'subject' && state.subject.route.kind !== 'once';
    if (state.kind === 'subject') {
      const { rank = 0, step = 0 } = own ?? state.subject;
      this.at = { rank, step };
      this.drawPlace(settings, isReplayed && state.replay !== undefined, isReplayed);
    }
    this.drawComparison(settings, isReplayed);
  }

  /** Says what is wrong with the slice, if anything. */
  complain(error?: string): void {
    this.complaint.show(error, () => [error && html('span', { class: 'error' }, error)]);
  }

  private drawPlace({ follow, place }: Settings, isLive: boolean, isReplayed: boolean): void {
    const { rank, step } = this.at;
    const goTo = (to: Partial<StepAddress>) => this.change({ place: { rank, step, ...to }, follow: false });
    this.place.show([rank, step, isLive, follow, place], () => {
      const ended = isReplayed && html('span', { class: 'muted' }, 'The replay has ended.');
      if (!isLive) return [html('span', {}, `Step ${step}, rank ${rank}`), ended];
      const box = checkbox('Follow the replay', follow, (follow) => this.change({ follow }));
      box.title = 'Show the step and rank that the replay is at';
      return [
        numberField('Step', 'Step to show', step, true, (step) => goTo({ step })),
        numberField('Rank', 'Rank to show', rank, true, (rank) => goTo({ rank })),
        box,
      ];
    });
  }

  private drawComparison({ comparison, rtol, atol }: Settings, isReplayed: boolean): void {
    const all = Object.keys(COMPARISONS) as Comparison['kind'][];
    const kinds = all.filter((kind) => isReplayed || kind === 'nothing' || kind === 'file');
    const names = kinds.map((kind) => COMPARISONS[kind]);
    this.chooser.show([comparison.kind, this.choices], () => [
      dropdown('Compare with', names, kinds.indexOf(comparison.kind), (index) => this.compareWith(kinds[index]!)),
    ]);
    this.comparison.show(comparison.kind, () => {
      if (comparison.kind === 'nothing') return [];
      const other = ({ kind, number }: Extract<Comparison, { number: number }>) =>
        numberField(`Minus ${kind}`, `Other ${kind}`, number, true, (number) =>
          this.change({ comparison: { kind, number } }),
        );
      return [
        'number' in comparison && other(comparison),
        comparison.kind === 'file' &&
          linkButton('Another file…', 'Choose another .npy file', () => void this.compareWithFile()),
        numberField('rtol', 'Relative tolerance', rtol, false, (rtol) => this.change({ rtol })),
        numberField('atol', 'Absolute tolerance', atol, false, (atol) => this.change({ atol })),
      ];
    });
  }

  private compareWith(kind: Comparison['kind']): void {
    if (kind === 'file') return void this.compareWithFile();
    const number = kind === 'step' ? 0 : Number(this.at.rank === 0);
    this.change({ comparison: kind === 'step' || kind === 'rank' ? { kind, number } : { kind } });
  }

  private async compareWithFile(): Promise<void> {
    const file = await this.chooseFile();
    this.choices++;
    this.change(file ? { comparison: { kind: 'file', file } } : {});
  }
}
