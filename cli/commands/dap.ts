import { MappedSession } from '../../debug-adapter/remote/session';

export function serve(): void {
  new MappedSession().start(process.stdin, process.stdout);
}
