/** `graphstep listen`: standard output is the URL alone, for a script to read. */
import { type ListenOptions, Listener } from '../../analyzer/record/listener';
import { print, warn } from '../output';

const LOOPBACK = /^(localhost|127(\.\d+){3}|::1)$/;

const notice = (text: string): void => warn(`graphstep: ${text}`);

export async function listen(options: ListenOptions): Promise<void> {
  const listener = await Listener.start(options, notice);
  const stopped = new Promise((resolve) =>
    process.once('SIGINT', resolve).once('SIGTERM', resolve).once('SIGHUP', resolve),
  );
  const folder = listener.folder.path;
  if (!LOOPBACK.test(options.host))
    notice('Whoever can reach this port can add to the recording, and nothing is encrypted.');
  notice(`Recording to ${folder}. Attach to that folder to follow it, and press Ctrl+C to end.`);
  print(listener.url);
  await stopped;
  listener.close();
  notice(listener.steps > 0 ? `The recording is in ${folder}` : 'Nothing was received.');
}
