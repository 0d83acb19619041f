/** Histograms, images, tensors and landscapes as the page shows them. */
import { toFigure } from '../../protocol/adapter/tensor';
import type { DataRequests, ItemAddress, ItemData, ItemKind, TensorData } from '../../protocol/pages/runs';
import { causeOf, UserError } from '../common/errors';
import type { Item } from '../formats/summary/log-index';
import { logKind } from '../formats/summary/names';
import * as mindspore from '../formats/summary/values';
import { type Coordinates, dtypeOf, readLandscape, readTensor } from '../formats/summary/values';
import * as tensorboard from '../formats/tensorboard/values';
import { fromTensor } from '../tensor/arrays/array';
import { formatBlock, formatShape } from '../tensor/format';
import type { DenseTensor } from '../tensor/storage';
import { elementCount } from '../tensor/types';
import type { TrainingRun } from './training-run';

const PREVIEWED = 12;

const formatOf = ({ record }: Item) => (logKind(record.file) === 'tensorboard' ? tensorboard : mindspore);
const readHistogram = (item: Item) => formatOf(item).readHistogram(item);

export function tensorData(tensor: DenseTensor): TensorData {
  const { dtype, shape } = tensor;
  const count = elementCount(shape);
  const first = formatBlock(fromTensor(tensor).take({ start: 0, length: Math.min(count, PREVIEWED) }), dtype);
  const preview = [...first, ...(count > PREVIEWED ? ['…'] : [])].join(', ');
  return { type: `${dtype} ${formatShape(shape)}`, preview };
}

const figures = ({ x, y, z }: Coordinates) => ({ x: x.map(toFigure), y: y.map(toFigure), z: z.map(toFigure) });

function dataOf(kind: ItemKind, item: Item): ItemData {
  switch (kind) {
    case 'histogram':
      return { kind, histogram: readHistogram(item) };
    case 'image':
      return { kind, base64: formatOf(item).readImage(item).toString('base64') };
    case 'tensor': {
      const [tensor, recorded] = [readTensor(item), dtypeOf(item.code ?? 0)];
      const note = recorded && recorded !== tensor.dtype ? `It was ${recorded}. A summary keeps float32.` : undefined;
      return { kind, tensor: { ...tensorData(tensor), note } };
    }
    case 'landscape': {
      const { surface, path, convergence, ...rest } = readLandscape(item);
      const landscape = { ...rest, surface: figures(surface), path: figures(path), convergence: figures(convergence) };
      return { kind, landscape };
    }
  }
}

export function findItem(run: TrainingRun, { kind, tag, index: wanted = Infinity }: ItemAddress) {
  const attempts = run.items(kind, tag);
  const all = attempts.flat();
  const index = Math.min(wanted, all.length - 1);
  const item = all[index];
  if (!item) throw new UserError(`${run.folder} has no ${kind} ${tag}.`);
  const attempt = attempts.findIndex((items) => items.includes(item));
  return { item, place: { index, count: all.length, step: item.step, attempt } };
}

const unreadable = ({ record }: Item, error: unknown): string => `${record.file} cannot be read: ${causeOf(error)}.`;

/** An item that cannot be read still has its place, so that the others can be reached. */
export function readItem(run: TrainingRun, address: ItemAddress): DataRequests['item']['reply'] {
  const { item, place } = findItem(run, address);
  try {
    return { ...place, data: dataOf(address.kind, item) };
  } catch (error) {
    return { ...place, error: unreadable(item, error) };
  }
}

/** One histogram from each of `most` stretches: the first with a NaN or infinity if it has one. Both ends are kept. */
export function sampleHistograms(run: TrainingRun, tag: string, most: number): DataRequests['histograms']['reply'] {
  const all = run.items('histogram', tag).flat();
  const stretches = Math.min(most, all.length);
  const chosen = Array.from({ length: stretches }, (_, i) => {
    const [start, end] = [i, i + 1].map((edge) => Math.floor((edge * all.length) / stretches)) as [number, number];
    const bad = all.slice(start, end).findIndex(({ hasNonFinite }) => hasNonFinite);
    return start + Math.max(bad, 0);
  });
  const indices = all.length > 0 ? [...new Set([0, ...chosen, all.length - 1])] : [];
  return indices.map((index) => ({ ...readHistogram(all[index]!), index }));
}
