/** One recorded tensor, as its file name or its row of statistics describes it. */
import path from 'node:path';
import { BYTES_PER_ELEMENT, type DType, type SummaryTensor } from '../../../tensor/types';
import type { Pack } from '../../common/packs';
import type { PackedTensor } from '../ascend/packed-file';

export type Side = 'input' | 'output';

export interface Entry {
  readonly folder: string;
  readonly fileName: string;
  readonly type: string;
  /** The operator's name, whose number need not be that of its node. */
  readonly name: string;
  /** The task and stream numbers, as `task.stream`. */
  readonly task?: string;
  readonly time: number;
  readonly side: Side;
  readonly slot: number;
  readonly format: string;
  /** The type before any conversion for storage, where the name gives it. */
  readonly dtype?: DType;
  readonly summary?: SummaryTensor;
  /** The device marked its operator as having overflowed. */
  readonly overflowed?: boolean;
  /** Its part of a file that holds several tensors. */
  readonly packed?: PackedTensor;
  /** The pack of a recording that has the file's content, or that may take it at any time. */
  readonly pack?: Pack | string;
}

/** The format given to a file of Ascend's asynchronous writer, which packs all of an operator's tensors. */
export const PACKED_FORMAT = 'bin';

// An operator's name can hold dots, so the fields after it are matched from the right.
const NPY_NAME = /^([^.]+)\.(.+)\.(\d+\.\d+)\.(\d+)\.(input|output)\.(\d{1,5})(?:\.([^.]+)(?:\.([^.]+))?)?\.npy$/;
const PACKED_NAME = /^([^.]+)\.(.+)\.(\d+\.\d+)\.(\d+)$/;

export const fileOf = (entry: Entry): string => entry.folder + path.sep + entry.fileName;

export const isParameterEntry = (entry: Entry): boolean => entry.type === 'Parameter';

const DTYPE_ALIASES = new Map([
  ['float', 'float32'],
  ['double', 'float64'],
  ['bf16', 'bfloat16'],
]);

export function dtypeNamed(text: string | undefined): DType | undefined {
  // The ACL writer spells them `DT_FLOAT` and `DT_INT32`.
  const plain = text?.toLowerCase().replace(/^dt_/, '') ?? '';
  const name = DTYPE_ALIASES.get(plain) ?? plain;
  return Object.hasOwn(BYTES_PER_ELEMENT, name) ? (name as DType) : undefined;
}

/** `fullName` differs from `fileName` where the framework replaced a name that was too long. */
export function parseFileName(
  folder: string,
  fileName: string,
  fullName: string,
  pack?: Entry['pack'],
): Entry | undefined {
  const match = NPY_NAME.exec(fullName) ?? PACKED_NAME.exec(fullName);
  if (!match || match[1] === 'Opdebug') return undefined;
  const [, first = '', second = ''] = match;
  // Version 2.3 gives the name first for aclnn operators.
  const isSwapped = /-op\d+$/.test(first) && /^\w+$/.test(second);
  return {
    folder,
    fileName,
    type: isSwapped ? second : first,
    name: isSwapped ? first : second,
    task: match[3],
    time: Number(match[4]),
    side: match[5] === 'input' ? 'input' : 'output',
    slot: Number(match[6] ?? 0),
    format: match[7] ?? (match[5] ? 'ND' : PACKED_FORMAT),
    dtype: dtypeNamed(match[8]),
    pack,
  };
}

/** Equal for the entries that the turns of a loop leave for one tensor. */
export const seriesOf = ({ name, side, slot }: Entry): string => `${name} ${side} ${slot}`;
