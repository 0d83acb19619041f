import { UserError } from '../analyzer/common/errors';
import { warn } from './output';

/** The run of a line or node that `--visit` names, counting from 1. Without the flag it is the first, with a hint. */
export function chooseVisit<T>(runs: readonly T[], visit: number | undefined, what: 'line' | 'node'): T {
  const chosen = runs[(visit ?? 1) - 1];
  const times = `The ${what} ran ${runs.length === 1 ? 'once' : `${runs.length} times`} in this step`;
  if (!chosen) throw new UserError(`${times}, so there is no visit ${visit}. Visits count from 1.`);
  if (runs.length > 1 && visit === undefined) warn(`${times}. This is the first: --visit picks another.`);
  return chosen;
}
