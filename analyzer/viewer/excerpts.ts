/** Parts of a tensor as text and as files. */
import fs from 'node:fs/promises';
import path from 'node:path';
import type { Cells, Excerpt, Region } from '../../protocol/pages/tensor';
import { UserError } from '../common/errors';
import { chunks, type LazyArray } from '../tensor/arrays/array';
import { reshape, transpose } from '../tensor/arrays/views';
import { formatBlock } from '../tensor/format';
import { writeNpy } from '../tensor/npy';
import { elementCount } from '../tensor/types';
import { writeStreamed } from '../tensor/write-streamed';
import { Box } from './box';

const MOST_CELLS = 2 ** 16;
const MOST_COPIED = 1_000_000;

export function cellsOf(region: Region): Cells {
  const box = new Box(region);
  const length = elementCount(box.values.shape);
  if (length > MOST_CELLS) throw new UserError(`At most ${MOST_CELLS} cells can be shown at a time.`);
  const textsOf = (array: LazyArray) => formatBlock(box.upright(array).take({ start: 0, length }), array.dtype);
  const { values, sides } = box;
  if (!sides) return { texts: textsOf(values) };
  const far = textsOf(sides.far).map((text) => text === 'True');
  return { texts: textsOf(values), sides: { own: textsOf(sides.own), other: textsOf(sides.other), far } };
}

function arrayOf({ region, axes }: Excerpt): LazyArray {
  const box = new Box(region);
  const array = box.upright(box.values);
  const rest = [...array.shape.keys()].filter((axis) => !axes.includes(axis));
  const kept = axes.map((axis) => array.shape[axis]!);
  return reshape(transpose(array, [...rest, ...axes]), kept);
}

/** The last axis runs across, unless it is the only one. Numbers hold no separator, so nothing needs quotes. */
async function* table(array: LazyArray, separator: string, signal: AbortSignal): AsyncGenerator<string> {
  const columns = array.shape.length < 2 ? 1 : array.shape.at(-1)!;
  for await (const { block, start } of chunks(array, signal)) {
    const texts = formatBlock(block, array.dtype);
    yield texts.map((text, i) => text + ((start + i + 1) % columns === 0 ? '\n' : separator)).join('');
  }
}

export async function excerptText(excerpt: Excerpt, signal: AbortSignal): Promise<string> {
  const array = arrayOf(excerpt);
  const count = elementCount(array.shape);
  if (count > MOST_COPIED) {
    const [asked, most] = [count, MOST_COPIED].map((number) => number.toLocaleString('en'));
    throw new UserError(`${asked} elements are too many to copy. The limit is ${most}: save them instead.`);
  }
  let text = '';
  for await (const part of table(array, '\t', signal)) text += part;
  return text.trimEnd();
}

const writeCsv = (array: LazyArray, file: string, signal: AbortSignal): Promise<void> =>
  writeStreamed(file, table(array, ',', signal), signal);

/** The file appears only when it is complete. */
export async function writeExcerpt(excerpt: Excerpt, file: string, signal: AbortSignal): Promise<void> {
  const { source, against } = excerpt.region;
  const real = (name: string) => fs.realpath(name).catch(() => name);
  const inUse = await Promise.all([source.file, (against?.source ?? source).file].map(real));
  if (inUse.includes(await real(file))) throw new UserError(`Cannot write ${file}: the viewer is reading it.`);
  const write = { '.npy': writeNpy, '.csv': writeCsv }[path.extname(file).toLowerCase()];
  if (!write) throw new UserError(`Cannot write ${file}: give it a name that ends in .npy or .csv.`);
  await write(arrayOf(excerpt), file, signal);
}
