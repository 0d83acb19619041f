/** Sweeps that read only what no pack and no earlier sweep, of this process or another, has measured. */
import fs from 'node:fs';
import path from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { UserError } from '../../common/errors';
import type { Measure, Subject, Sums } from '../kernels/measures';
import { sweep, type SweepOptions } from '../kernels/sweep';
import { storedSums } from '../pack/totals';
import { pace } from '../pacing';
import type { DenseTensor } from '../storage';
import { elementCount, type StoredTensor } from '../types';
import { answeringKeys, decodeSums, encodeSums, extentKey, measureKey } from './keys';
import { cacheSettings } from './settings';
import { Store } from './store';

/** A smaller tensor is read about as fast as it is looked up. */
const FEWEST_ELEMENTS = 2 ** 14;
/** One file can hold all the tensors of a run. */
const BYTES_FOR_A_BUCKET = 2 ** 28;
/** A write within the same tick of the file system's clock as the one before leaves the file's times as they were. */
const TICK_MS = { fine: 100, wholeSeconds: 3000 };

/** Changes whenever the file does. Undefined for a file that is too new for that to hold, or is out of reach. */
function stampOf(file: string): string | undefined {
  try {
    const { size, mtimeMs, ctimeMs, ino } = fs.statSync(file);
    const isSettled = Date.now() - ctimeMs > TICK_MS[mtimeMs % 1000 === 0 ? 'wholeSeconds' : 'fine'];
    return isSettled ? [size, mtimeMs, ctimeMs, ino].join() : undefined;
  } catch {
    return undefined;
  }
}

const isWorthKeeping = (tensor: DenseTensor): tensor is StoredTensor =>
  tensor.kind === 'stored' && elementCount(tensor.shape) >= FEWEST_ELEMENTS;

interface Slot {
  readonly bucket: string;
  readonly key: string;
}

/** Taken before the files are read, so that what is read during a change is kept under a stamp that has gone. */
function slotOf({ tensor, previous }: Subject): Slot | undefined {
  if (!isWorthKeeping(tensor) || (previous && !isWorthKeeping(previous))) return undefined;
  const keys = [tensor, ...(previous ? [previous] : [])].map((one) => {
    const stamp = stampOf(one.file);
    return stamp && `${one === tensor ? path.basename(one.file) : one.file} ${stamp} ${extentKey(one)}`;
  });
  const bucket = `${path.resolve(tensor.file, '..')} ${Math.floor(tensor.offset / BYTES_FOR_A_BUCKET)}`;
  return keys.every(Boolean) ? { bucket, key: keys.join(' ') } : undefined;
}

let opened: Store | undefined;

function currentStore(): Store | undefined {
  const settings = cacheSettings();
  if (!isDeepStrictEqual(settings, opened?.settings)) opened = settings && new Store(settings);
  return opened;
}

/** Like `sweep`. */
export async function cachedSweep(
  measure: Measure,
  subjects: readonly Subject[],
  { signal, onProgress }: SweepOptions = {},
): Promise<(Sums | UserError)[]> {
  const stored = subjects.map(({ tensor }) => storedSums(measure, tensor));
  const store = subjects.some(({ tensor }, i) => !stored[i] && isWorthKeeping(tensor)) ? currentStore() : undefined;
  const results = new Array<Sums | UserError>(subjects.length);
  const unknown: { index: number; subject: Subject; slot?: Slot }[] = [];
  const answering = answeringKeys(measure);
  for (const [index, subject] of subjects.entries()) {
    if (store && index % 64 === 0) await pace(signal);
    const slot = store && !stored[index] ? slotOf(subject) : undefined;
    const kept = slot && answering.map((name) => store?.get(slot.bucket, `${slot.key} ${name}`)).find(Boolean);
    const sums = kept ? decodeSums(kept) : stored[index];
    if (sums) results[index] = sums;
    else unknown.push({ index, subject, slot });
  }

  const known = subjects.length - unknown.length;
  const toRead = unknown.map(({ subject }) => subject);
  const measured = await sweep(measure, toRead, { signal, onProgress: (done, all) => onProgress?.(known + done, all) });
  const added = new Map<string, [string, string][]>();
  for (const [i, { index, slot }] of unknown.entries()) {
    const result = (results[index] = measured[i]!);
    if (!slot || result instanceof UserError) continue;
    if (!added.has(slot.bucket)) added.set(slot.bucket, []);
    added.get(slot.bucket)!.push([`${slot.key} ${measureKey(measure)}`, encodeSums(result)]);
  }
  for (const [bucket, entries] of added) store?.add(bucket, entries);
  return results;
}
