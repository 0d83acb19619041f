/** What the client is told of a stop. */
import type { DebugProtocol } from '@vscode/debugprotocol';
import { UserError } from '../analyzer/common/errors';
import type { Stop } from '../analyzer/replay/replay';
import type { Run } from '../analyzer/run/run';
import type { Client } from './client';
import { placeLabel } from './labels';
import { threadOf } from './target';

const HEADLINES: Readonly<Record<string, string>> = {
  entry: 'Start of the recording',
  end: 'End of the recording',
  breakpoint: 'Breakpoint',
  'function breakpoint': 'Node breakpoint',
  'data breakpoint': 'Data breakpoint',
};

export function stoppedEvent(run: Run, stop: Stop, client: Client): DebugProtocol.StoppedEvent['body'] {
  const { reason, position, hits, explanation } = stop;
  const problem = hits.find(({ message, hit }) => message?.kind === 'problem' && hit?.alerts.length === 0)?.message
    ?.text;
  const headline = explanation?.title ?? (problem ? 'Condition failed' : (HEADLINES[reason] ?? 'Paused'));
  return {
    // VS Code shows an explanation beside the line only for an exception.
    reason: explanation && client.isEditor ? 'exception' : reason,
    description: `${headline}: ${placeLabel(run, position)}`,
    text: explanation?.text ?? problem ?? hits.find(({ hit }) => hit?.tested)?.hit?.tested,
    threadId: threadOf(position.plan.step.rank),
    allThreadsStopped: true,
    hitBreakpointIds: hits.length > 0 ? hits.map(({ rule }) => rule.id) : undefined,
  };
}

export function exceptionInfo({ explanation }: Stop): DebugProtocol.ExceptionInfoResponse['body'] {
  if (!explanation) throw new UserError('The replay did not stop at a watchpoint.');
  return { exceptionId: explanation.title, description: explanation.text, breakMode: 'always' };
}
