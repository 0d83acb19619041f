/** One recorded tensor, as its file name or its row of statistics describes it. */
import path from 'node:path';
import { BYTES_PER_ELEMENT, type DType, type SummaryTensor } from '../../../tensor/types';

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
}

/** The format given to a file of Ascend's asynchronous writer, which packs all of an operator's tensors. */
export const PACKED_FORMAT = 'bin';

// An operator's name can hold dots, so the fields after it are matched from the right.
const NPY_NAME = /^([^.]+)\.(.+)\.(\d+\.\d+)\.(\d+)\.(input|output)\.(\d{1,5})\.([^.]+)(?:\.([^.]+))?\.npy$/;
const PACKED_NAME = /^([^.]+)\.(.+)\.(\d+\.\d+)\.(\d+)$/;

export const fileOf = (entry: Entry): string => entry.folder + path.sep + entry.fileName;

export const isParameterEntry = (entry: Entry): boolean => entry.type === 'Parameter';

export function dtypeNamed(text: string | undefined): DType | undefined {
  const name = text?.toLowerCase() ?? '';
  return Object.hasOwn(BYTES_PER_ELEMENT, name) ? (name as DType) : undefined;
}

/** `fullName` differs from `fileName` where the framework replaced a name that was too long. */
export function parseFileName(folder: string, fileName: string, fullName: string): Entry | undefined {
  const match = NPY_NAME.exec(fullName) ?? PACKED_NAME.exec(fullName);
  if (!match || match[1] === 'Opdebug') return undefined;
  return {
    folder,
    fileName,
    type: match[1] ?? '',
    name: match[2] ?? '',
    task: match[3],
    time: Number(match[4]),
    side: match[5] === 'input' ? 'input' : 'output',
    slot: Number(match[6] ?? 0),
    format: match[7] ?? PACKED_FORMAT,
    dtype: dtypeNamed(match[8]),
  };
}

/** Equal for the entries that the turns of a loop leave for one tensor. */
export const seriesOf = ({ name, side, slot }: Entry): string => `${name} ${side} ${slot}`;
