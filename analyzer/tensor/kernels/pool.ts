/** Worker threads that start on first use and never keep an idle process alive. */
import os from 'node:os';
import path from 'node:path';
import { Worker } from 'node:worker_threads';
import type { Measure, Outcome, Subject } from './measures';
import type { SmallFiles } from './small-files';

export interface Job {
  readonly measure: Measure;
  readonly subjects: readonly Subject[];
}

interface Member {
  readonly worker: Worker;
  /** A worker answers its jobs in order. */
  readonly waiting: { resolve(answer: unknown): void; reject(error: unknown): void }[];
}

/** More threads than this only compete for memory bandwidth, and each costs memory of its own. */
export const poolSize = (): number => Math.min(os.availableParallelism(), 4);

const members = new Set<Member>();

function start(): Member {
  // The worker lies beside this code with the same extension, both in the source tree and in the bundle.
  const extension = path.extname(__filename);
  const worker = new Worker(path.join(__dirname, `scan.worker${extension}`), {
    execArgv: extension === '.ts' ? ['--require', 'tsx/cjs'] : [],
    resourceLimits: { maxYoungGenerationSizeMb: 4 },
  });
  const member: Member = { worker, waiting: [] };
  worker.on('message', (answer: unknown) => {
    member.waiting.shift()?.resolve(answer);
    if (member.waiting.length === 0) worker.unref();
  });
  worker.on('error', (error) => {
    members.delete(member);
    for (const waiter of member.waiting.splice(0)) waiter.reject(error);
  });
  members.add(member);
  return member;
}

/** Gives the job to the least busy of the first few workers. */
function post<T>(job: Job | SmallFiles, workers: number): Promise<T> {
  const [leastBusy] = [...members].slice(0, workers).sort((a, b) => a.waiting.length - b.waiting.length);
  const member = leastBusy && (leastBusy.waiting.length === 0 || members.size >= workers) ? leastBusy : start();
  return new Promise((resolve, reject) => {
    member.worker.postMessage(job);
    member.worker.ref();
    member.waiting.push({ resolve, reject });
  });
}

export const runJob = (job: Job): Promise<Outcome[]> => post(job, poolSize());

/** Listing small files is as much work as reading them, so one worker keeps up with the caller. */
export const screenFiles = (job: SmallFiles): Promise<boolean> => post(job, 1);

/** For a caller that is about to sweep: the workers start while it reads the graphs. */
export function startWorkers(): void {
  while (members.size < poolSize()) start().worker.unref();
}
