/** Opens a checkpoint, whose format its name gives. Only the places of its tensors are read. */
import fs from 'node:fs';
import path from 'node:path';
import { causeOf, UserError } from '../common/errors';
import { withFile } from '../common/read-file';
import { readCkpt } from '../formats/checkpoint/ckpt';
import { readSafetensors } from '../formats/checkpoint/safetensors';
import type { Weights } from '../run/weights';

const READERS = new Map([
  ['.ckpt', readCkpt],
  ['.safetensors', readSafetensors],
]);

const readerOf = (file: string) => READERS.get(path.extname(file).toLowerCase());

export const isCheckpoint = (file: string): boolean =>
  readerOf(file) !== undefined && !fs.statSync(file, { throwIfNoEntry: false })?.isDirectory();

export function openCheckpoint(given: string): Weights {
  const file = path.resolve(given);
  try {
    const weights = withFile(file, (read, size) => readerOf(file)!(file, read, size));
    if (weights.size === 0) throw new Error('it holds no tensors');
    return weights;
  } catch (error) {
    throw new UserError(`${given} cannot be read: ${causeOf(error)}.`);
  }
}
