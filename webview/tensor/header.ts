/** The rows above the viewer's tabs: what is shown, of which step, and what it is compared with. */
import { checkbox, dropdown, textField } from '../controls';
import { html } from '../dom';
import { comparisonName, type Located, shapeText } from './contents';
import { Slot } from './parts';
import type { ViewerState } from './protocol';
import type { Change, Comparison, Settings } from './settings';

const COMPARISONS: Readonly<Record<Comparison['kind'], string>> = {
  nothing: 'No comparison',
  previous: 'Minus previous step',
  step: 'Minus another step',
  rank: 'Minus another rank',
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
  const complaint = html('span', { class: 'error', hidden: '' }, isWhole ? 'Type a whole number.' : 'Type a number, such as 1e-5.');
  return html('span', { class: 'field' }, label, field, complaint);
}

export class Header {
  private readonly title = new Slot('row title');
  private readonly place = new Slot('row place');
  private readonly comparison = new Slot('row comparison');
  readonly element = html('header', {}, this.title.element, this.place.element, this.comparison.element);
  /** Grows when the list of comparisons has to be set back to the one in force. */
  private choices = 0;

  constructor(
    private readonly change: Change,
    private readonly chooseFile: () => Promise<string | undefined>,
  ) {}

  draw(state: ViewerState, settings: Settings, own?: Located, other?: Located): void {
    const { title, where } = state.kind === 'file' ? { ...state, where: undefined } : state.subject;
    const elements = own?.content.kind === 'elements' ? own.content : undefined;
    const type = elements && `${elements.source.dtype} ${shapeText(elements.source)}`;
    const { comparison, rtol, atol, follow } = settings;
    const minus = comparison.kind !== 'nothing' && `minus ${comparisonName(comparison, other)}`;
    this.title.show([title, where, type, minus, elements?.note], () => [
      html('h1', {}, html('code', {}, title)),
      minus && html('strong', { class: 'minus' }, minus),
      type && html('code', { class: 'type' }, type),
      where && html('span', { class: 'muted end' }, where),
      elements?.note && html('span', { class: 'warning note' }, elements.note),
    ]);

    const { rank = 0, step = 0 } = own ?? (state.kind === 'subject' ? state.subject : {});
    const isReplayed = state.kind === 'subject' && state.subject.route.kind !== 'once';
    const isLive = isReplayed && state.replay !== undefined;
    const kinds = (Object.keys(COMPARISONS) as Comparison['kind'][]).filter(
      (kind) => isReplayed || kind === 'nothing' || kind === 'file',
    );
    const goTo = (place: object) => this.change({ place: { rank, step, ...place }, follow: false });
    const choose = (kind: Comparison['kind']): void => {
      if (kind === 'file') return void this.compareWithFile();
      const number = kind === 'step' ? Math.max(0, step - 1) : Number(rank === 0);
      this.change({ comparison: kind === 'step' || kind === 'rank' ? { kind, number } : { kind } });
    };
    this.place.show([rank, step, isLive, follow, settings.place, comparison.kind, this.choices], () => [
      isLive && numberField('Step', 'Step to show', step, true, (step) => goTo({ step })),
      isLive && numberField('Rank', 'Rank to show', rank, true, (rank) => goTo({ rank })),
      isLive && Object.assign(checkbox('Follow', follow, (follow) => this.change({ follow })), { title: 'Show the step and rank that the replay is at' }),
      state.kind === 'subject' && !isLive && html('span', {}, `Step ${step}, rank ${rank}`),
      isReplayed && !isLive && html('span', { class: 'muted' }, 'The replay has ended.'),
      dropdown('Compare with', kinds.map((kind) => COMPARISONS[kind]), kinds.indexOf(comparison.kind), (index) => choose(kinds[index]!)),
    ]);
    this.comparison.show(comparison.kind, () => {
      if (comparison.kind === 'nothing') return [];
      const setNumber = (number: number) => 'number' in comparison && this.change({ comparison: { ...comparison, number } });
      return [
        'number' in comparison && numberField(`Minus ${comparison.kind}`, `Other ${comparison.kind}`, comparison.number, true, setNumber),
        numberField('rtol', 'Relative tolerance', rtol, false, (rtol) => this.change({ rtol })),
        numberField('atol', 'Absolute tolerance', atol, false, (atol) => this.change({ atol })),
      ];
    });
  }

  private async compareWithFile(): Promise<void> {
    const file = await this.chooseFile();
    this.choices++;
    this.change(file ? { comparison: { kind: 'file', file } } : {});
  }
}
