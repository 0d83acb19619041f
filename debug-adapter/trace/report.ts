/** A trace as the client gets it, and the way back from one of its links to the run. */
import path from 'node:path';
import { UserError } from '../../analyzer/common/errors';
import { runsOf, stepAt } from '../../analyzer/replay/lookup';
import type { Launch, Run } from '../../analyzer/run/run';
import { type Link, mention, type Origin, type Trace, traceLines, whenText } from '../../analyzer/watch/trace';
import type { NodeAddress, TraceLink, TraceReport } from '../../protocol/adapter/trace';

function addressOf({ run, node }: Launch): NodeAddress {
  const { step } = run.call;
  return { rank: step.rank.id, step: step.number, run: runsOf(step).indexOf(run), node: node.index };
}

export function launchAt(dump: Run, address: NodeAddress): Launch {
  const run = runsOf(stepAt(dump, address))[address.run];
  const node = run?.graph.nodes[address.node];
  if (!run || !node) throw new UserError(`Step ${address.step} did not run that node.`);
  return { run, node };
}

export function reportOf({ ranks }: Run, trace: Trace): TraceReport {
  const when = (link: Link): string => whenText(link, ranks.length > 1 || link.rank !== 0);
  const shown = (link: Link): TraceLink => ({
    label: link.label,
    description: [link.file && `${path.win32.basename(link.file)}:${link.line}`, when(link), link.summary]
      .filter(Boolean)
      .join(' · '),
    name: link.node.name,
    at: addressOf(link.shownAt),
  });
  const explained = (link: Link, title: string, lines: readonly string[]): TraceLink => ({
    ...shown(link),
    explanation: { title, text: lines.join('\n') },
  });
  const ownLines = ({ reason, remedy }: Origin): string[] => (remedy ? [reason, `Remedy: ${remedy}`] : [reason]);
  const { origin, chain, gaps } = trace;
  const lines = traceLines(trace, { withOthers: true });
  return {
    headline: origin ? `Origin: ${mention(origin)} (${when(origin)})` : (lines[0] ?? ''),
    reason: origin && ownLines(origin).join(' '),
    chain: origin ? [explained(origin, 'Origin of a NaN or Inf', lines), ...chain.slice(1).map(shown)] : [],
    others: trace.others.map((other) => explained(other, 'Another origin of a NaN or Inf', ownLines(other))),
    harmless: trace.harmless.map((entry) => explained(entry, 'Harmless NaN or Inf', ownLines(entry))),
    gaps,
  };
}
