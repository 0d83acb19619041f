/** What `graphstep check` prints for people. */
import { groupBy } from '../analyzer/common/collections';
import { counted } from '../analyzer/common/text';
import type { Audit } from '../analyzer/watch/audit';
import type { Finding } from '../analyzer/watch/finding';
import { placeText } from './sections';

/** A NaN soon spreads to every tensor, and only the first hits say anything. */
const SHOWN = 10;

type Entry = Audit['unchecked'][number] | Finding;

const lineOf = ({ file, line, instance, certain }: Finding): string =>
  file ? `${placeText(file, line)}${certain ? '' : '?'}${instance ? ` (${instance})` : ''} ` : '';

function describe(entry: Entry, withRank: boolean): string {
  const when = `step ${entry.step}${withRank ? `, rank ${entry.rank}` : ''}`;
  const tensor = `${entry.node}${entry.slot > 0 ? `:${entry.slot}` : ''}`;
  return 'reason' in entry
    ? `${when}: ${tensor}: ${entry.reason}`
    : `${when}, ${entry.pass}: ${lineOf(entry)}${tensor}: ${entry.detail}`;
}

/** Each tensor once, at its first step. */
function rowsOf(entries: readonly Entry[], withRank: boolean): string[] {
  const rows = [...groupBy(entries, ({ rank, node, slot }) => [rank, slot, node].join()).values()].map((repeats) => {
    const later = new Set(repeats.map(({ step }) => step)).size - 1;
    return `  ${describe(repeats[0]!, withRank)}${later > 0 ? ` (and in ${counted(later, 'later step')})` : ''}`;
  });
  const more = `  … and ${counted(rows.length - SHOWN, 'more tensor')}, which --json lists`;
  return rows.length > SHOWN ? [...rows.slice(0, SHOWN), more] : rows;
}

export function checkSummary({ hits, harmless, consequences, tallies }: Audit, complete: boolean): string {
  const checks = tallies.reduce((sum, { checked }) => sum + checked, 0);
  const lacking = tallies.find(({ watchpoint }) => watchpoint.text === 'tensor_overflow')?.absent ?? 0;
  const result = hits.length > 0 ? counted(hits.length, 'hit') : complete ? 'No hits' : 'Could not tell: no hits';
  return [
    `${result} in ${counted(checks, 'check')}${harmless.length > 0 ? `, besides ${harmless.length} harmless` : ''}.`,
    ...(consequences > 0 ? [`That leaves out ${consequences} with the same causes.`] : []),
    ...(complete ? [] : ['The check is incomplete.']),
    ...(lacking > 0 ? [`The dump has no value for ${counted(lacking, 'result')}.`] : []),
  ].join(' ');
}

export function checkReport(audit: Audit, { complete, withRank }: { complete: boolean; withRank: boolean }): string {
  const section = (title: string, entries: readonly Entry[], ...notes: string[]): string[] =>
    entries.length > 0 ? [title, ...rowsOf(entries, withRank), ...notes, ''] : [];
  const hits = [...groupBy(audit.hits, ({ watchpoint }) => watchpoint)].flatMap(([text, own]) => {
    const { advice } = audit.tallies.find(({ watchpoint }) => watchpoint.text === text)!.watchpoint.preset;
    return section(`${text}: ${counted(own.length, 'hit')}`, own, `  Advice: ${advice}`);
  });
  return [
    ...hits,
    ...section('Harmless, since the program throws them away or never uses them:', audit.harmless),
    ...section('Not checked:', audit.unchecked),
    checkSummary(audit, complete),
  ].join('\n');
}
