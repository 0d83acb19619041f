/** What the client is told of a stop. */
import type { DebugProtocol } from '@vscode/debugprotocol';
import { UserError } from '../analyzer/errors';
import type { Stop } from '../analyzer/replay/replay';
import type { Run } from '../analyzer/run/run';
import { placeLabel } from './labels';
import { threadOf } from './target';

const HEADLINES: Readonly<Record<string, string>> = {
  entry: 'Start of the recording',
  end: 'End of the recording',
  breakpoint: 'Breakpoint',
};

export function stoppedEvent(run: Run, stop: Stop): DebugProtocol.StoppedEvent['body'] {
  const { reason, position, hits, explanation } = stop;
  const problem = hits.find(({ message }) => message?.kind === 'problem')?.message?.text;
  const headline = explanation?.title ?? (problem ? 'Condition failed' : (HEADLINES[reason] ?? 'Paused'));
  return {
    reason,
    description: `${headline}: ${placeLabel(run, position)}`,
    text: explanation?.text ?? problem,
    threadId: threadOf(position.plan.step.rank),
    allThreadsStopped: true,
    hitBreakpointIds: hits.length > 0 ? hits.map(({ rule }) => rule.id) : undefined,
  };
}

export function exceptionInfo({ explanation }: Stop): DebugProtocol.ExceptionInfoResponse['body'] {
  if (!explanation) throw new UserError('The replay did not stop at a watchpoint.');
  return { exceptionId: explanation.title, description: explanation.text, breakMode: 'always' };
}
