/** NumPy's basic slicing, as typed into the viewer. */
import type { SliceAxis } from '../../protocol/pages/tensor';
import { UserError } from '../common/errors';
import { resolveSlice } from '../tensor/arrays/indexing';
import { formatShape } from '../tensor/format';
import type { Shape } from '../tensor/types';

const BOUND = String.raw`\s*(?:([+-]?\d{1,15})|None)?\s*`;
const SLICE = new RegExp(`^${BOUND}:${BOUND}(?::${BOUND})?$`);
const MAX_LENGTH = 500;

/** The parts between the commas. A pasted `h[0, :]` or `[0, :]` loses its brackets, but the list `[0, 2]` does not. */
function partsOf(text: string): string[] {
  const [, name, inner] = /^([^[\]]*)\[([^[\]]*)\]$/.exec(text) ?? [];
  const isWrapped = inner !== undefined && (name ? /^[\p{L}_][^,:]*$/u.test(name) : /:|\.\.\./.test(inner));
  const parts = (isWrapped ? inner : text).split(',').map((part) => part.trim());
  // A new axis of one element changes nothing that the viewer shows.
  return (parts.at(-1) ? parts : parts.slice(0, -1)).filter((part) => !/^(None|(np\.)?newaxis)$/.test(part));
}

function resolve(part: string, length: number, axis: number): SliceAxis {
  if (/^[+-]?\d+$/.test(part)) {
    const index = Number(part);
    if (index < -length || index >= length) {
      throw new UserError(`Index ${part} is out of range for axis ${axis}, whose size is ${length}.`);
    }
    return { first: index < 0 ? index + length : index, step: 1, size: 1, dropped: true };
  }
  const match = SLICE.exec(part);
  if (!match) throw new UserError(`"${part}" is neither an integer nor a slice such as 2:10 or ::-1.`);
  const [start, stop, step] = match.slice(1).map((bound) => (bound ? Number(bound) : undefined));
  return { ...resolveSlice({ kind: 'slice', start, stop, step }, length), dropped: false };
}

/** One entry for each axis of `shape`. */
export function parseSlice(shape: Shape, text: string): SliceAxis[] {
  if (text.length > MAX_LENGTH) throw new UserError(`A slice is limited to ${MAX_LENGTH} characters.`);
  const parts = partsOf(text.trim().replaceAll('…', '...').replaceAll('−', '-'));
  const given = parts.filter((part) => part !== '...');
  if (parts.length - given.length > 1) throw new UserError('Only one ... is allowed.');
  if (given.some((part) => /[[\]]/.test(part))) {
    throw new UserError('Lists and masks cannot be used here. Give the whole expression to View Tensor instead.');
  }
  if (given.length > shape.length) throw new UserError(`Too many indices for shape ${formatShape(shape)}.`);
  const gap = parts.includes('...') ? parts.indexOf('...') : given.length;
  const all = given.toSpliced(gap, 0, ...Array<string>(shape.length - given.length).fill(':'));
  return all.map((part, axis) => resolve(part, shape[axis]!, axis));
}
