/** The sections about the dump: where it comes from, what the watchpoints found, and the origin trace. */
import { groupBy } from '../../analyzer/common/collections';
import type { Program } from '../../analyzer/source';
import type { Audit } from '../../analyzer/watch/audit';
import type { Finding } from '../../analyzer/watch/finding';
import { type Link, type Trace, traceLines, whenText } from '../../analyzer/watch/trace';
import { checkSummary } from '../check-report';
import { facts, markup, paragraphs, type Part, table } from './markup';
import type { Section } from './page';
import { codeAt, excerpt, placeText } from './source';

export function environmentOf(program: Program): Part {
  const { root, framework, version, device, recording, ranks } = program.run;
  const steps = ranks[0]?.stepNumbers() ?? [];
  const sources = program.sources().map(({ recordedPath, localPath, changedLines }) => {
    const note = !localPath ? ' (not found)' : changedLines.length > 0 && ' (changed since the run)';
    return markup`<div>${localPath ?? recordedPath}${note}</div>`;
  });
  return facts([
    ['Dump', root],
    ['Framework', [framework, version].filter(Boolean).join(' ')],
    ['Device', device],
    ['Mode', recording?.mode],
    ['System', recording?.os],
    ['Python', recording?.python],
    ['Script', recording?.program],
    ['Ranks', `${ranks.length} (${ranks.length > 1 ? 'ranks' : 'rank'} ${ranks.map(({ id }) => id).join(', ')})`],
    [
      'Steps',
      steps.length > 1
        ? `${steps.length}, from ${steps[0]} to ${steps.at(-1)}`
        : steps.map((step) => `only step ${step}`).join(),
    ],
    ['Sources', sources.length > 0 && sources],
  ]);
}

/** Each tensor once, at its first step. */
function findingRows(findings: readonly Finding[], withRank: boolean): Part[][] {
  return [...groupBy(findings, ({ rank, node, slot }) => [rank, slot, node].join()).values()].map((repeats) => {
    const { step, rank, pass, node, slot, detail } = repeats[0]!;
    const later = new Set(repeats.map((repeat) => repeat.step)).size - 1;
    const when = `${step}${later > 0 ? ` and ${later} later` : ''}${withRank ? `, rank ${rank}` : ''}`;
    return [when, pass, placeText(repeats[0]!), slot > 0 ? `${node}:${slot}` : node, detail];
  });
}

export function findingsSection(program: Program, audit: Audit, gaps: readonly string[], complete: boolean): Section {
  const withRank = program.run.ranks.length > 1;
  const headings = ['Step', 'Pass', 'Line', 'Tensor', 'Finding'];
  const byWatchpoint = groupBy(audit.hits, ({ watchpoint }) => watchpoint);
  const hits = audit.tallies.map(({ watchpoint: { text, preset } }) => {
    const own = byWatchpoint.get(text);
    return (
      own && [
        markup`<h3>${text}</h3>`,
        paragraphs([preset.advice]),
        table('Tensors', headings, findingRows(own, withRank)),
      ]
    );
  });
  const tallies = audit.tallies.map(({ watchpoint: { text }, checked, absent }) => [
    text,
    checked,
    byWatchpoint.get(text)?.length ?? 0,
    absent,
  ]);
  const unchecked = audit.unchecked.map(({ watchpoint, step, node, reason }) => [watchpoint, step, node, reason]);
  const kind = audit.hits.length > 0 ? 'findings' : complete ? 'clean' : 'couldNotTell';
  return {
    title: 'Findings',
    verdict: { kind, text: checkSummary(audit, complete) },
    body: [
      paragraphs(gaps),
      table('Watchpoints', ['Watchpoint', 'Checks', 'Hits', 'Not in the dump'], tallies),
      hits,
      table('Harmless, since they reach no output and no weight', headings, findingRows(audit.harmless, withRank)),
      table('Not checked', ['Watchpoint', 'Step', 'Tensor', 'Reason'], unchecked),
    ],
  };
}

export function traceSection(program: Program, trace: Trace): Section {
  const { origin, chain, others, complete } = trace;
  const lines = traceLines(trace);
  const where = (link: Link): Part[] => [whenText(link), placeText(link), codeAt(program, link), link.label];
  const headings = ['When', 'Line', 'Source', 'Operator'];
  const at = origin?.file ? ` at ${placeText(origin)}` : '';
  return {
    title: 'Origin trace',
    verdict: origin
      ? {
          kind: 'findings',
          text: `The first harmful NaN or Inf comes from ${origin.label}${at} (${whenText(origin)}).`,
        }
      : { kind: complete ? 'clean' : 'couldNotTell', text: lines[0]! },
    body: [
      origin && excerpt(program, origin),
      paragraphs(lines),
      table(
        'From the origin to the symptom',
        [...headings, 'Value'],
        chain.map((link) => [...where(link), link.summary]),
      ),
      table(
        'Other origins',
        [...headings, 'Reason'],
        others.map((other) => [...where(other), other.reason]),
      ),
    ],
  };
}
