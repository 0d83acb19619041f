/** What a recording's pack says of the files that one graph folder had in one step. */
import type { ArrayHeader } from '../../common/array-header';
import type { Member, Pack } from '../../common/packs';
import { BYTES_PER_ELEMENT, type DType, type Shape } from '../../../tensor/types';

/** A member's key is its file's name. The rest is the file's header, and the name that `mapping.csv` gave it. */
export type About = readonly [dtype: DType, shape: Shape, fullName?: string];

export interface Note {
  /** All the graph folders that have the step, so that the loss of one's pack shows. */
  readonly folders: readonly number[];
  /** Equal for packs of the same operators' tensors, of the same types and shapes, of which the same are finite. */
  readonly likeness?: string;
}

export function noteOf({ note }: Pack): Note {
  const { folders, likeness } = Object(note) as Partial<Note>;
  return { folders: Array.isArray(folders) ? folders : [], ...(typeof likeness === 'string' && { likeness }) };
}

export const fullNameOf = ({ key, about }: Member): string => (typeof about[2] === 'string' ? about[2] : key);

/** Throws the cause if the list gives none. */
export function headerOf({ about, content: { offset, length } }: Member): ArrayHeader {
  const [dtype, shape] = about as About;
  if (!Object.hasOwn(BYTES_PER_ELEMENT, dtype) || !Array.isArray(shape) || !shape.every(Number.isSafeInteger)) {
    throw new Error('its pack gives no element type or no shape');
  }
  return { dtype, shape, offset, payloadBytes: length };
}
