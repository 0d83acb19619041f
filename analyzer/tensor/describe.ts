/** Values as text for people. */
import { soleElement } from './arrays/array';
import { isComplex, isInexact, isWide } from './dtype';
import { formatElements } from './elements';
import { formatNumber } from './format';
import { statistics, type Statistics } from './statistics';
import { headingOf, knownFacts, withRemedy } from './summary';
import { elementCount, type Reading, type Shape, type Tensor } from './types';
import type { ConstantValue, ObjectValue, Value } from './value';

/** How much of a value is spelled out. */
interface Detail {
  readonly items: number;
  /** A tensor of up to so many elements shows them in place of its statistics. */
  readonly elements: number;
  readonly entries: boolean;
  readonly signal?: AbortSignal;
}

export const MOST_IN_A_LINE = 12;
const SHOWN_DEPTH = 4;

function describeConstant({ value, float }: ConstantValue): string {
  if (value === null) return 'None';
  if (typeof value === 'boolean') return formatNumber(Number(value), 'bool');
  if (typeof value === 'number') return formatNumber(value, float ? 'float64' : 'int64');
  return `'${JSON.stringify(value).slice(1, -1).replaceAll('\\"', '"').replaceAll("'", "\\'")}'`;
}

function statisticsParts(tensor: Tensor, known: Statistics): string[] {
  const counts = { NaN: known.nanCount, '+Inf': known.positiveInfCount, '-Inf': known.negativeInfCount };
  const present = Object.entries(counts).filter(([, count]) => count);
  const parts = present.map(([label, count]) => `${count} ${label}`);
  if (known.hasNonFinite) return ['holds NaN or Inf'];
  const isOnlyHealth =
    isInexact(tensor.dtype) && [known.min, known.max, known.mean, known.l2Norm].every((one) => one === undefined);
  if (isOnlyHealth && Object.values(counts).every((count) => count === 0)) return ['all finite'];
  if (present.reduce((rest, [, count]) => rest - count!, known.count) === 0) return parts;

  const rounded = (value: number) => formatNumber(Number(value.toPrecision(6)));
  // A 64-bit integer past 2^53 was rounded on its way here, and must not look exact.
  const bound = (value: number) =>
    isComplex(tensor.dtype) || (isWide(tensor.dtype) && !Number.isSafeInteger(value))
      ? rounded(value)
      : formatNumber(value, tensor.dtype);
  const prefix = isComplex(tensor.dtype) ? 'abs ' : '';
  if (known.min !== undefined) parts.push(`${prefix}min ${bound(known.min)}`);
  if (known.max !== undefined) parts.push(`${prefix}max ${bound(known.max)}`);
  if (known.mean !== undefined) parts.push(`${prefix}mean ${rounded(known.mean)}`);
  if (tensor.kind === 'summary' && known.l2Norm !== undefined) parts.push(`norm ${rounded(known.l2Norm)}`);
  return parts;
}

function nested(texts: readonly string[], [size, ...rest]: Shape): string {
  if (size === undefined) return texts[0]!;
  const rows = Array.from({ length: size }, (_, i) => nested(texts.slice(i * elementCount(rest)), rest));
  return `[${rows.join(', ')}]`;
}

async function describeTensor(tensor: Tensor, { elements, signal }: Detail): Promise<string> {
  if (knownFacts(tensor).shape?.length === 0) {
    if (tensor.kind !== 'summary') return formatElements(tensor, 0, 1)[0]!;
    if (soleElement(tensor) !== undefined) return `${formatElements(tensor, 0, 1)[0]} (statistics only)`;
  }
  const heading = headingOf(tensor);
  if (elementCount(tensor.shape) === 0) return `${heading} empty`;
  if (tensor.kind !== 'summary' && elementCount(tensor.shape) <= elements) {
    return `${heading} ${nested(formatElements(tensor, 0, elements), tensor.shape)}`;
  }
  const known = await statistics(tensor, signal);
  const line = `${heading} ${statisticsParts(tensor, known).join(', ')}`.trimEnd();
  if (tensor.kind !== 'summary') return line;
  const uncounted = isInexact(tensor.dtype) && known.nanCount === undefined && !known.hasNonFinite;
  return `${line} (${withRemedy(`statistics only${uncounted ? ', NaN not counted' : ''}`, tensor)})`;
}

async function describeReading(reading: Reading, detail: Detail): Promise<string> {
  const text =
    reading.kind === 'missing' ? `not in the dump: ${reading.reason}` : await describeTensor(reading, detail);
  const recorded = 'recorded' in reading ? reading.recorded : undefined;
  if (!recorded) return text;
  const isReshaped =
    'shape' in reading && 'shape' in recorded && elementCount(reading.shape) === elementCount(recorded.shape);
  const before = await describeReading(isReshaped ? { ...recorded, shape: reading.shape } : recorded, detail);
  return `${text} (what-if; recorded ${before})`;
}

async function describeItem(item: Value, depth: number, detail: Detail): Promise<string> {
  const text = await describeAt(item, depth, detail);
  return item.kind === 'missing' || (item.kind === 'tensor' && text.includes(' ')) ? `<${text}>` : text;
}

async function describeEntries(dict: ObjectValue, depth: number, detail: Detail): Promise<string> {
  const names = dict.names();
  const texts = [];
  for (const [i, name] of names.slice(0, depth < SHOWN_DEPTH ? detail.items : 0).entries()) {
    const key = await describeAt(dict.keys?.[i] ?? { kind: 'constant', value: name }, depth, detail);
    texts.push(`${key}: ${await describeItem(dict.member(name)!, depth + 1, detail)}`);
  }
  return `{${[...texts, ...(texts.length < names.length ? ['...'] : [])].join(', ')}}`;
}

async function describeAt(value: Value, depth: number, detail: Detail): Promise<string> {
  switch (value.kind) {
    case 'missing':
      return describeReading(value, detail);
    case 'constant':
      return describeConstant(value);
    case 'object':
      return value.label === 'dict' && detail.entries ? describeEntries(value, depth, detail) : value.label;
    case 'tensor':
      return describeReading(value.read(), detail);
    case 'sequence': {
      const shown = value.items.slice(0, depth < SHOWN_DEPTH ? detail.items : 0);
      const texts = [];
      for (const item of shown) texts.push(await describeItem(item, depth + 1, detail));
      if (shown.length < value.items.length) texts.push('...');
      return value.type === 'list' ? `[${texts.join(', ')}]` : `(${texts.join(', ')}${shown.length === 1 ? ',' : ''})`;
    }
  }
}

/**
 * One line, such as `2.5`, `(4, 8)` or `float32 (4, 8) 2 NaN, min -1.5, max 3.0, mean 0.25`.
 * A missing value is described with its reason. An unreadable file throws a UserError.
 */
export const describe = (value: Value, signal?: AbortSignal): Promise<string> =>
  describeAt(value, 0, { items: 16, elements: 0, entries: false, signal });

/** The same for what the user asked for by an expression: a small tensor shows its elements, and a long list its items. */
export const describeResult = (value: Value, signal?: AbortSignal): Promise<string> =>
  describeAt(value, 0, { items: 256, elements: MOST_IN_A_LINE, entries: true, signal });
