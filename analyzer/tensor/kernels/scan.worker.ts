import { parentPort } from 'node:worker_threads';
import { tryMeasure } from './measures';
import type { Job } from './pool';
import { areFinite, type SmallFiles } from './small-files';

parentPort?.on('message', (job: Job | SmallFiles) => {
  parentPort?.postMessage('files' in job ? areFinite(job) : job.subjects.map((one) => tryMeasure(job.measure, one)));
});
