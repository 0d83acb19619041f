/** Reads one graph file and answers the page's requests about it, off the thread that the editor's extensions share. */
import { parentPort, workerData } from 'node:worker_threads';
import type { DataRequests } from '../../protocol/pages/graph';
import type { RequestOf, ToPage } from '../../protocol/pages';
import { causeOf } from '../common/errors';
import { openGraphs } from '../open/graph-file';
import { once } from '../common/collections';
import { serveGraphs, type Surroundings } from './unrecorded';

const surroundings = workerData as Surroundings;
const server = once(() => serveGraphs(openGraphs(surroundings.file), surroundings));
const send = (message: ToPage<never>): void => parentPort?.postMessage(message);

parentPort?.on('message', ({ id, request }: { id: number; request: RequestOf<DataRequests> }) => {
  try {
    send({ type: 'reply', id, body: server()(request) });
  } catch (error) {
    send({ type: 'failure', id, message: causeOf(error) });
  }
});
