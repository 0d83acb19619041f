/** The watchpoints that a `--watch` flag names. */
import { UserError } from '../analyzer/common/errors';
import { parseWatchpoint, recommendedWatchpoints, type Watchpoint } from '../analyzer/watch/watchpoint';

export const RECOMMENDED = 'recommended';

export function watchpointsIn(text: string): Watchpoint[] {
  if (text.trim() === RECOMMENDED) return recommendedWatchpoints();
  const watchpoint = parseWatchpoint(text);
  if (!watchpoint.subject) return [watchpoint];
  const example = `${watchpoint.preset.name}(node="fc1")`;
  throw new UserError(`${watchpoint.subject.text} has a value only at a breakpoint. Choose tensors as in ${example}.`);
}
