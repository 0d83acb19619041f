/** Cuts many tensors into pieces, spreads those over the workers and puts the results together. */
import { UserError } from '../../common/errors';
import { pace } from '../pacing';
import { subTensor } from '../storage';
import { elementCount } from '../types';
import { type Measure, merge, type Outcome, type Subject, type Sums, tryMeasure } from './measures';
import { poolSize, runJob } from './pool';

export interface SweepOptions {
  readonly signal?: AbortSignal;
  /** Called as work completes, with the number of finished tensors and the fraction of all work, from 0 to 1. */
  readonly onProgress?: (tensorsDone: number, fraction: number) => void;
}

// Work is counted in elements. A piece is short enough to run between two requests on the main thread.
const PIECE = 2 ** 20;
const OPENING_A_FILE = 2 ** 14;
const JOB = 2 ** 23;
/** Less work than this is finished sooner than a worker starts. */
const WORTH_A_WORKER = 2 ** 24;

interface Piece extends Subject {
  readonly owner: number;
  readonly last: boolean;
}

const cost = ({ tensor }: Subject): number => elementCount(tensor.shape) + OPENING_A_FILE;

function* piecesOf(subjects: readonly Subject[], failed: (owner: number) => boolean): Generator<Piece> {
  for (const [owner, { tensor, previous }] of subjects.entries()) {
    const count = elementCount(tensor.shape);
    for (let start = 0, last = false; !last; start += PIECE) {
      // A damaged header can claim any size, so a tensor is given up after its first failure.
      last = start + PIECE >= count || failed(owner);
      const shape = [Math.min(PIECE, count - start)];
      yield {
        owner,
        last,
        tensor: subTensor(tensor, start, shape),
        previous: previous && subTensor(previous, start, shape),
      };
    }
  }
}

function nextJob(pieces: Iterator<Piece>, budget: number): Piece[] {
  const job: Piece[] = [];
  while (budget > 0) {
    const next = pieces.next();
    if (next.done) break;
    job.push(next.value);
    budget -= cost(next.value);
  }
  return job;
}

/** Measures each subject. One that cannot be read gets an error in its place; only an abort rejects. */
export async function sweep(
  measure: Measure,
  subjects: readonly Subject[],
  { signal, onProgress }: SweepOptions = {},
): Promise<(Sums | UserError)[]> {
  const results = new Array<Sums | UserError>(subjects.length);
  const pieces = piecesOf(subjects, (owner) => results[owner] instanceof UserError);
  const work = subjects.reduce((sum, subject) => sum + cost(subject), 0);
  let [tensorsDone, workDone] = [0, 0];

  const record = ({ owner, last, tensor }: Piece, outcome: Outcome): void => {
    const known = results[owner];
    workDone += elementCount(tensor.shape) + (last ? OPENING_A_FILE : 0);
    if (last) tensorsDone++;
    if (known instanceof UserError) return;
    results[owner] = typeof outcome === 'string' ? new UserError(outcome) : known ? merge(known, outcome) : outcome;
  };
  const runHere = async (job: readonly Piece[]): Promise<Outcome[]> => {
    const outcomes = [];
    for (const piece of job) {
      await pace(signal);
      outcomes.push(tryMeasure(measure, piece));
    }
    return outcomes;
  };
  const begin = (job: readonly Piece[]): Promise<Outcome[]> => {
    // Posting a view of bytes in memory would copy the whole buffer behind it.
    const inMemory = job.some(({ tensor, previous }) => tensor.kind === 'inline' || previous?.kind === 'inline');
    return work < WORTH_A_WORKER || inMemory ? runHere(job) : runJob({ measure, subjects: job });
  };

  // Few jobs are in flight, so an abort is prompt and a hover does not queue behind a whole sweep.
  // They are recorded in order, so that sums do not depend on which worker was faster.
  const inFlight: { job: Piece[]; outcomes: Promise<Outcome[]> }[] = [];
  const window = work < WORTH_A_WORKER ? 1 : 4 * poolSize();
  for (;;) {
    signal?.throwIfAborted();
    for (let job; inFlight.length < window && (job = nextJob(pieces, JOB)).length > 0;) {
      const outcomes = begin(job);
      // Only the first failure is awaited, and the others must not count as unhandled.
      outcomes.catch(() => undefined);
      inFlight.push({ job, outcomes });
    }
    const oldest = inFlight.shift();
    if (!oldest) return results;
    (await oldest.outcomes).forEach((outcome, i) => record(oldest.job[i]!, outcome));
    onProgress?.(tensorsDone, tensorsDone === subjects.length ? 1 : workDone / work);
  }
}
