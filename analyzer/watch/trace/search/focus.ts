/**
 * Which of a tensor's bad elements matter. One tensor can hold the infinities of two origins, of which a later slice or
 * `where` passes on only one.
 */
import type { DenseTensor } from '../../../tensor';
import { elementCount } from '../../../tensor/types';
import { eachBadElement } from '../values/elements';
import { kindOf, type Kinds } from '../values/health';
import type { ExaminedOperand } from '../values/operands';

/** The elements' positions in C order. Where there is no focus, every bad element of the wanted kinds matters. */
export type Focus = ReadonlySet<number>;

export interface Interest {
  readonly kinds: Kinds;
  readonly focus?: Focus;
}

/** Beyond this many, elements are told apart by their kinds alone. */
export const MOST_ELEMENTS = 2 ** 16;

export const covers = (wide: Interest, narrow: Interest): boolean =>
  wide.kinds === narrow.kinds &&
  (!wide.focus || (narrow.focus !== undefined && [...narrow.focus].every((index) => wide.focus?.has(index))));

/** Calls `visit` for each bad element in the focus, until it returns true. */
export const eachInFocus = (
  tensor: DenseTensor,
  focus: Focus | undefined,
  signal: AbortSignal | undefined,
  visit: (index: number, value: number) => boolean | void,
): Promise<void> =>
  eachBadElement(tensor, signal, (index, value) => (focus?.has(index) ?? true) && visit(index, value));

/** Collects the elements of one operand that are to blame. */
export class Culprits {
  kinds: Kinds = 0;
  private indexes?: Set<number> = new Set();

  constructor(private readonly operand: ExaminedOperand) {}

  /** Without an index, the element may be any of that kind. */
  add(value: number, index: number | undefined): void {
    this.kinds |= kindOf(value);
    if (index === undefined || this.indexes?.size === MOST_ELEMENTS) this.indexes = undefined;
    else this.indexes?.add(index);
  }

  /** Undefined when it would leave out no bad element, or would not fit the value that the operand came from. */
  get focus(): Focus | undefined {
    const { health, sources } = this.operand;
    const [own, source] = [this.operand.read(), sources[0]?.read()];
    if (!health.counts || sources.length !== 1 || !source || own.kind === 'missing') return undefined;
    if (source.kind === 'missing' || elementCount(source.shape) !== elementCount(own.shape)) return undefined;
    const { nanCount, positiveInfCount, negativeInfCount } = health.counts;
    return this.indexes && this.indexes.size < nanCount + positiveInfCount + negativeInfCount
      ? this.indexes
      : undefined;
  }
}
