/** Finds the tensor that a tab shows, and the one that it is compared with. */
import type { Content, StepAddress, Source } from '../../protocol/adapter/tensor';
import type { ViewerState } from '../../protocol/pages/tensor';
import { type Memo, Query } from './query';
import type { Ask, Comparison, Settings } from './settings';

/** A file's content has no place. */
export interface Located extends Partial<StepAddress> {
  readonly content: Content;
}

/** With these, a page that is loaded again needs no replay. */
export interface Remembered {
  readonly own?: Memo<Located>;
  readonly other?: Memo<Located>;
}

export const shapeText = ({ shape }: Source): string => `(${shape.join(', ')}${shape.length === 1 ? ',' : ''})`;

export function comparisonName(comparison: Comparison, other?: Located): string {
  if (comparison.kind === 'file') return comparison.file.split(/[\\/]/).at(-1)!;
  if ('number' in comparison) return `${comparison.kind} ${comparison.number}`;
  if (comparison.kind === 'baseline') return 'the baseline';
  return other ? `step ${other.step}` : 'the previous step';
}

/** Why a content cannot be drawn. */
export function absence(content: Exclude<Content, { kind: 'elements' }>, name: string): string {
  if (content.kind === 'missing') return `${name} is not in the dump: ${content.reason}.`.replace(/\.\.$/, '.');
  return `The dump holds only statistics of ${name}:\n${content.text}`;
}

export class Contents {
  readonly own: Query<Located>;
  readonly other: Query<Located>;

  constructor(
    private readonly ask: Ask,
    onSettled: () => void,
    remembered?: Remembered,
  ) {
    this.own = new Query(onSettled, remembered?.own);
    this.other = new Query(onSettled, remembered?.other);
  }

  /** A tensor of a replay stays, under its own step, until another has been found. A file that fails is gone. */
  find(state: ViewerState, { place }: Settings): Located | undefined {
    if (state.kind === 'file') {
      const found = this.own.get(state.file, () => this.open(state.file), state.version);
      return this.own.error || this.own.busy ? undefined : found;
    }
    const { rank, step } = place ?? state.subject;
    this.own.get([rank, step], () => this.ask('locate', { rank, step }), state.replay && state.version);
    return this.own.memo?.value;
  }

  findOther(state: ViewerState, { comparison }: Settings, { rank = 0, step = 0 }: Located): Located | undefined {
    if (comparison.kind === 'nothing') return void this.other.reset();
    if (comparison.kind === 'file') return this.other.get(comparison, () => this.open(comparison.file), state.version);
    const place = {
      rank,
      step,
      ...('number' in comparison
        ? { [comparison.kind]: comparison.number }
        : { [comparison.kind === 'baseline' ? 'baseline' : 'earlier']: true }),
    };
    const version = state.kind === 'subject' && state.replay ? state.version : undefined;
    return this.other.get(place, () => this.ask('locate', place), version);
  }

  private async open(file: string): Promise<Located> {
    return { content: await this.ask('file', { file }) };
  }
}
