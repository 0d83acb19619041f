import { GraphstepSession } from '../../debug-adapter/session';

export function serve(): void {
  new GraphstepSession().start(process.stdin, process.stdout);
}
