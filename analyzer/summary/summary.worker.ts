/** The process that reads summaries for the editor. It ends when its parent lets go of it. */
import type { WorkerRequest } from '../../protocol/pages/runs';
import type { FromReader } from '../../protocol/pages/tensor';
import { causeOf } from '../common/errors';
import { SummaryServer } from './server';

const server = new SummaryServer();

async function reply(id: number, request: WorkerRequest): Promise<FromReader> {
  try {
    return { id, body: await server.answer(request) };
  } catch (error) {
    return { id, error: causeOf(error) };
  }
}

process.on('message', ({ id, request }: { id: number; request: WorkerRequest }) => {
  void reply(id, request).then((message) => process.connected && process.send?.(message));
});
