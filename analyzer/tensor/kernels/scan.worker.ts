import { parentPort } from 'node:worker_threads';
import { tryMeasure } from './measures';
import type { Job } from './pool';

parentPort?.on('message', ({ measure, subjects }: Job) => {
  parentPort?.postMessage(subjects.map((subject) => tryMeasure(measure, subject)));
});
