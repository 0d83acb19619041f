/** Watchpoint hits in words. */
import type { Hit, Subject } from '../../watch';
import type { Alert, Explanation } from './stop-rule';

const LISTED = 5;

/** A weight, or the weight that a finished gradient is for, goes by its name. */
export function subjectName({ port: { node, slot } }: Subject): string {
  if (node.kind === 'weight') return node.name;
  if (node.kind === 'input') return `input ${node.variable ?? node.name}`;
  const output = `${node.type} output${node.outputs.length > 1 ? ` ${slot}` : ''}`;
  if (node.pass !== 'backward') return output;
  const updates = node.consumers.filter((user) => user.operands.some((one) => one.node === node && one.slot === slot));
  const [weight, ...others] = new Set(updates.map((user) => user.operands[user.overwrites[0] ?? -1]?.node));
  return weight?.kind === 'weight' && others.length === 0 ? `${output}, for ${weight.name}` : output;
}

export const alertOf = ({ watchpoint: { preset }, subject, detail }: Hit): Alert => ({
  title: preset.label,
  detail: `${subjectName(subject)}: ${detail}`,
  advice: preset.advice,
});

const distinct = (texts: readonly (string | undefined)[]): string[] => [...new Set(texts.flatMap((t) => t ?? []))];

export function explanationOf(alerts: readonly Alert[]): Explanation | undefined {
  if (alerts.length === 0) return undefined;
  const titles = distinct(alerts.map(({ title }) => title));
  const details = distinct(alerts.map(({ title, detail }) => (titles.length > 1 ? `${title}: ${detail}` : detail)));
  const rest = details.length > LISTED ? [`and ${details.length - LISTED} more`] : [];
  const advice = distinct(
    alerts.map(({ harmless, advice }) => (harmless ? 'It is harmless: it reaches no output and no weight.' : advice)),
  );
  return { title: titles.join(', '), text: [...details.slice(0, LISTED), ...rest, ...advice].join('\n') };
}
