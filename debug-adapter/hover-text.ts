/** What a debug hover says of a value. */
import { display, summarise } from '../analyzer/replay/display';
import { originOf } from '../analyzer/source';
import { tensorValue, type Value } from '../analyzer/tensor';
import { besideBaseline, differenceText } from '../analyzer/watch/compare';
import type { Client } from './client';

const VIEWER_HINT = 'Hold Alt for a link to the tensor viewer';
const NON_FINITE = /(\d+ (?:NaN|[+-]?Inf)|(?<![\w.])-?(?:nan|inf)\b)/;

/** VS Code draws a hover in a faint grey, unless it has colours of its own. */
const paint = (text: string): string =>
  text
    .split(NON_FINITE)
    .map((part, i) => `\x1b[${i % 2 === 0 ? 37 : 91}m${part}`)
    .join('') + '\x1b[0m';

/** The gradient's line, if the dump holds one. A plain scalar, such as the loss, stays a bare number. */
async function gradientLines(value: Value, isScalar: boolean): Promise<string[]> {
  if (value.kind !== 'tensor' || (isScalar && originOf(value)?.port.node.kind !== 'weight')) return [];
  const gradient = value.gradient?.();
  const reading = gradient?.kind === 'tensor' ? gradient.read() : undefined;
  const isShown = gradient && reading && (reading.kind !== 'missing' || reading.damaged);
  return isShown ? [`grad: ${await summarise(gradient)}`] : [];
}

async function baselineLines(value: Value): Promise<string[]> {
  const { reading, difference } = (await besideBaseline(value)) ?? {};
  if (!reading) return [];
  const text = `baseline: ${await summarise(reading.kind === 'missing' ? reading : tensorValue(reading))}`;
  return difference ? [text, difference.maxAbsError === 0 ? 'The two are equal.' : differenceText(difference)] : [text];
}

export async function hoverText(value: Value, client: Client): Promise<string> {
  const text = await display(value);
  const tensor = value.kind === 'tensor' ? value.read() : undefined;
  if (!tensor || tensor.kind === 'missing') return text;
  const [summary, ...elements] = text.split('\n');
  const related = [...(await baselineLines(value)), ...(await gradientLines(value, tensor.shape.length === 0))];
  const lines = [summary, ...related, ...elements].join('\n');
  const hint = client.isEditor && elements.length > 0 ? `\n${VIEWER_HINT}` : '';
  return (client.showsColour ? paint(lines) : lines) + hint;
}
