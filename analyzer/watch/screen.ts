/**
 * Clears a step of NaN and infinity without joining its files to nodes, which for small tensors costs several times
 * as much as reading them. A step is cleared when it has the same files as one that was checked in full and found
 * clean, with the same headers and sizes, and those that were read then are finite now. Any other step is left to the
 * full check, so the screen changes no result. A recording's packed steps say as much of themselves, and are not read.
 */
import { LRUCache } from 'lru-cache';
import { ensure, memoised } from '../common/collections';
import { UserError } from '../common/errors';
import { withFile } from '../common/read-file';
import type { Rank, Recording } from '../run/run';
import { screenFiles } from '../tensor/kernels/pool';
import { type Layouts, SMALL_FILE_BYTES } from '../tensor/kernels/small-files';
import { saturationOf } from '../tensor/saturation';
import { sweepNonFinite } from '../tensor/statistics';
import { storageType } from '../tensor/storage';
import { BYTES_PER_ELEMENT, elementCount, type Reading, type StoredTensor } from '../tensor/types';
import { SpotlessSteps } from './spotless';

/** Control flow gives a run several kinds of step. */
const KINDS_OF_STEP = 16;

/** A file that the full check read. */
interface Expected {
  /** Its place among the step's recordings. */
  readonly index: number;
  readonly tensor: StoredTensor;
  readonly header: Buffer;
  readonly size: number;
}

interface Pattern {
  readonly series: readonly string[];
  readonly small: readonly Expected[];
  readonly layouts: Layouts;
  readonly large: readonly Expected[];
}

const sizeOf = (tensor: StoredTensor): number =>
  tensor.offset + elementCount(tensor.shape) * BYTES_PER_ELEMENT[storageType(tensor)];

/** A file that cannot be read here is reported by the full check. */
function headerOf(file: string, tensor: StoredTensor): Buffer | undefined {
  try {
    return withFile(file, (read, size) => (size === sizeOf(tensor) ? read(0, tensor.offset) : undefined));
  } catch {
    return undefined;
  }
}

/** Undefined where a value has no file to itself, or the files are so large that a screen would save nothing. */
function patternOf(recordings: readonly Recording[], readings: readonly Reading[]): Pattern | undefined {
  if (new Set(recordings.map(({ file }) => file)).size < recordings.length) return undefined;
  if (readings.some(saturationOf)) return undefined;
  const used = new Map(readings.flatMap((one) => (one.kind === 'stored' ? [[one.file, one] as const] : [])));
  const bytes = [...used.values()].reduce((sum, tensor) => sum + sizeOf(tensor), 0);
  if (bytes >= used.size * SMALL_FILE_BYTES || readings.some(({ kind }) => kind === 'summary')) return undefined;
  const expected = recordings.flatMap(({ file }, index): Expected | [] => {
    const tensor = used.get(file);
    const header = tensor && headerOf(file, tensor);
    return header ? { index, tensor, header, size: sizeOf(tensor) } : [];
  });
  if (expected.length !== used.size) return undefined;
  const small = expected.filter(({ size }) => size <= SMALL_FILE_BYTES);
  const layouts = {
    headers: new Uint8Array(Buffer.concat(small.map(({ header }) => header))),
    headerSizes: Uint32Array.from(small, ({ header }) => header.length),
    fileSizes: Uint32Array.from(small, ({ size }) => size),
    dtypes: small.map(({ tensor }) => storageType(tensor)),
  };
  const large = expected.filter(({ size }) => size > SMALL_FILE_BYTES);
  return { series: recordings.map(({ series }) => series), small, layouts, large };
}

async function areFinite(small: Promise<boolean>, large: StoredTensor[], signal?: AbortSignal): Promise<boolean> {
  if (!(await small)) return false;
  const swept = large.length > 0 ? await sweepNonFinite(large, { signal }) : [];
  return swept.every(
    (one) => !(one instanceof UserError || one.nanCount || one.positiveInfCount || one.negativeInfCount),
  );
}

/** Not async, so that the recordings of all the steps that wait for a worker do not stay in memory. */
function fits(recordings: readonly Recording[], pattern: Pattern, signal?: AbortSignal): Promise<boolean> | false {
  const { series, small, layouts, large } = pattern;
  const fileOf = ({ index }: Expected): string => recordings[index]!.file;
  const isAlike =
    recordings.every((recording, i) => recording.series === series[i]) &&
    large.every((one) => headerOf(fileOf(one), one.tensor)?.equals(one.header));
  if (!isAlike) return false;
  const tensors = large.map((one) => ({ ...one.tensor, file: fileOf(one) }));
  return areFinite(screenFiles({ files: small.map(fileOf), layouts }), tensors, signal);
}

/** The ranks of a data-parallel job share the nodes of their graphs. */
function isTwin(rank: Rank, other: Rank): boolean {
  const [own, theirs] = [rank.graphs(), other.graphs()];
  const areShared = own.length === theirs.length && own.every(({ nodes }, i) => nodes === theirs[i]!.nodes);
  return own.length > 0 && areShared && rank.maySaturate === other.maySaturate;
}

interface ScreenOptions {
  readonly kinds?: number;
  /** The run's ranks, where what was learnt of one may clear its twins. */
  readonly ranks?: readonly Rank[];
}

/** `T` is what a check gives. */
export class FiniteScreen<T extends object> {
  private readonly packed: SpotlessSteps<T>;
  private readonly kinds: LRUCache<string, { pattern?: Pattern; outcome?: T }>;
  /** Whether the last step that was learnt or screened has a pattern, so that the next may well have one too. */
  isEffective = false;

  private readonly familyOf: (rank: Rank) => number;

  constructor({ kinds = KINDS_OF_STEP, ranks = [] }: ScreenOptions = {}) {
    const families: Rank[] = [];
    this.familyOf = memoised((rank: Rank) => {
      const first = ranks.length > 1 ? families.find((other) => isTwin(rank, other)) : undefined;
      if (!first) families.push(rank);
      return (first ?? rank).id;
    });
    this.packed = new SpotlessSteps(kinds);
    this.kinds = new LRUCache({ max: kinds });
  }

  /** Takes a step in which a full check found nothing, with the tensors that it read. */
  learn(rank: Rank, step: number, readings: () => readonly Reading[], outcome: T): void {
    if (this.packed.add(rank, step, outcome)) return void (this.isEffective = true);
    if (rank.hasWhatIf) return;
    const recordings = rank.recordings(step);
    const pattern = patternOf(recordings, readings());
    Object.assign(this.kindOf(rank, recordings), { pattern, outcome });
    this.isEffective = pattern !== undefined;
  }

  /** The outcome of a clean step like this one, or undefined if the step needs a full check. */
  async clear(rank: Rank, step: number, signal?: AbortSignal): Promise<T | undefined> {
    const known = this.packed.get(rank, step);
    if (known || this.kinds.size === 0) return known;
    const { kind, isClean } = this.begin(rank, step, signal);
    const { pattern, outcome } = kind;
    if (await isClean) return outcome;
    // The steps after a bad one are mostly bad too.
    if (kind.pattern === pattern) kind.pattern = undefined;
    this.isEffective = false;
    return undefined;
  }

  private begin(rank: Rank, step: number, signal?: AbortSignal) {
    const recordings = rank.recordings(step);
    const kind = this.kindOf(rank, recordings);
    const isMarked = recordings.some(({ overflowed }) => overflowed);
    return { kind, isClean: kind.pattern && !isMarked && fits(recordings, kind.pattern, signal) };
  }

  private kindOf(rank: Rank, { length }: readonly Recording[]) {
    return ensure(this.kinds, `${this.familyOf(rank)} ${length}`, () => ({}));
  }
}
