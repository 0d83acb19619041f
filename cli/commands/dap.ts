import { MappedSession } from '../../debug-adapter/remote/session';

export function serve(withoutFilters?: readonly string[]): void {
  new MappedSession(withoutFilters).start(process.stdin, process.stdout);
}
