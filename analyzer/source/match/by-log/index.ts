/** Matching by a log of calls. It is in order as a verbatim graph is, but leaves some calls out. */
import { inOrder } from '../in-order';
import type { Strategy } from '../strategy';
import { matchLogged } from './calls';

/** `whyUnlogged` is the reason to give for a value that the log lacks. */
export const byLog = (whyUnlogged: string): Strategy => ({
  ...inOrder,
  showsInputs: ({ ops }) => ops.some(({ node }) => node.variable),
  find: matchLogged,
  hole: () => ({ open: 'lost', reason: whyUnlogged, hasFailed: false }),
  hasGaps: true,
  // A cell's record comes after those of its parts.
  predecessors: undefined,
});
