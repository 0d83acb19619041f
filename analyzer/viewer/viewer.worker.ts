/** The process that reads elements for the tensor viewer. It ends when its parent lets go of it. */
import type { FromReader, ToReader } from '../../protocol/pages/tensor';
import { UserError } from '../common/errors';
import { answer } from './index';

const running = new Map<number, AbortController>();
const send = (message: FromReader): void => void (process.connected && process.send?.(message));

function explain(error: unknown, signal: AbortSignal): string {
  if (signal.aborted) return 'Cancelled.';
  return error instanceof UserError ? error.message : `Internal error in Graphstep: ${String(error)}`;
}

process.on('message', (message: ToReader) => {
  if ('cancel' in message) return running.get(message.cancel)?.abort();
  const { id, request } = message;
  const controller = new AbortController();
  running.set(id, controller);
  void answer(request, controller.signal)
    .then(
      (body) => send({ id, body }),
      (error: unknown) => send({ id, error: explain(error, controller.signal) }),
    )
    .finally(() => running.delete(id));
});

process.on('disconnect', () => running.forEach((controller) => controller.abort()));
