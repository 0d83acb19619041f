/** Compares the settings of two layers, optimizers or operators that different frameworks name and mean differently. */
import type { GraphNode, Literal } from '../../run/graph';
import type { TracedObject, TracedValue } from '../../run/trace';
import type { Setting } from '../compare/types';

/** What was constructed or called, with its settings under their own names. */
export interface Configured {
  readonly className: string;
  readonly settings: ReadonlyMap<string, Literal>;
}

export interface SettingDifference extends Setting {
  readonly text: string;
  /** Whether it alone proves the port wrong, however little the numbers show it. */
  readonly isFault: boolean;
}

interface Rule {
  /** Its names, of which the first that an object has counts. */
  readonly names: string;
  /** The only classes for which it counts. */
  readonly of?: RegExp;
  /** The classes for which a difference is a fault. */
  readonly isFaultOf?: RegExp;
  /** A value in the terms that both frameworks share. */
  readonly meaning?: (value: Literal, name: string, of: Configured) => Literal;
  /** What an object of the same class means by not having it. */
  readonly absent?: Literal;
}

const OPTIMIZER = /SGD|Momentum|Adam|RMS|Ada|Lamb/i;
const asPair = (value: Literal): Literal => (Array.isArray(value) ? (value as Literal[]).slice(-2) : [value, value]);
const item = (position: number) => (value: Literal) => (Array.isArray(value) ? (value[position] as Literal) : value);

/** PyTorch and `mint` give the share of the new batch, and the others that of the old average. */
const countsNewBatch = ({ settings }: Configured): boolean => settings.has('track_running_stats');

const RULES: readonly Rule[] = [
  { names: 'epsilon eps', isFaultOf: /Norm|Adam|RMS/i },
  {
    names: 'momentum',
    isFaultOf: /BatchNorm|SGD|Momentum|RMS/i,
    meaning: (value, _name, of) => (/Norm/.test(of.className) && !countsNewBatch(of) ? 1 - Number(value) : value),
  },
  {
    names: 'p rate keep_prob',
    isFaultOf: /Dropout/,
    meaning: (value, name) => (name === 'keep_prob' ? 1 - Number(value) : value),
  },
  { names: 'weight_decay', isFaultOf: OPTIMIZER, meaning: (value) => value ?? 0, absent: 0 },
  { names: 'beta1 beta_1 betas', isFaultOf: OPTIMIZER, meaning: item(0) },
  { names: 'beta2 beta_2 betas', isFaultOf: OPTIMIZER, meaning: item(1) },
  { names: 'nesterov use_nesterov', isFaultOf: OPTIMIZER },
  { names: 'dampening', isFaultOf: OPTIMIZER },
  { names: 'learning_rate lr' },
  { names: 'training', of: /BatchNorm/ },
  { names: 'approximate', meaning: (value) => value === true || value === 'tanh' },
  { names: 'negative_slope alpha', of: /elu/i },
  { names: 'has_bias use_bias bias', meaning: (value) => value !== null && value !== false },
  { names: 'stride strides', meaning: asPair },
  { names: 'dilation dilation_rate', meaning: asPair },
  { names: 'group groups' },
  { names: 'kernel_size pool_size', meaning: asPair },
  { names: 'axis dim' },
  { names: 'reduction', meaning: (value) => (value === 'sum_over_batch_size' ? 'mean' : value) },
  ...'align_corners ceil_mode count_include_pad label_smoothing ignore_index padding_idx'
    .split(' ')
    .map((names) => ({ names })),
];

function literalOf(value: TracedValue): Literal | undefined {
  if (value.kind === 'constant') return value.value;
  if (value.kind !== 'sequence') return undefined;
  const items = value.items.map(literalOf);
  return items.every((one) => one !== undefined) ? items : undefined;
}

/** Attributes are what the object holds now. MindSpore turns some arguments into other things of the same name. */
export function configured(object: TracedObject, isMindSpore: boolean): Configured {
  const given = [...(object.settings?.() ?? [])];
  const held = [...object.attributes()].filter(
    ([name]) => !isMindSpore || given.length === 0 || /^(eps|epsilon|training)$/.test(name),
  );
  const literals = [...given, ...held].map(([name, value]) => [name, literalOf(value)] as const);
  const settings = new Map(literals.filter((pair): pair is [string, Literal] => pair[1] !== undefined));
  const groups = given
    .flatMap(([, value]) => (value.kind === 'sequence' ? value.items : []))
    .filter((one) => one.kind === 'mapping');
  for (const [key, name] of Object.entries({ lr: 'learning_rate', weight_decay: 'weight_decay' })) {
    const values = groups
      .filter(({ entries }) => entries.has('params'))
      .map(({ entries }) => (entries.has(key) ? literalOf(entries.get(key)!) : settings.get(name)));
    // An optimizer whose groups differ has no one value.
    if (new Set(values).size > 1 || values.includes(undefined)) settings.delete(name);
    else if (values.length > 0) settings.set(name, values[0]!);
  }
  if (settings.get('p') === null) settings.delete('p');
  return { className: object.className, settings };
}

export function configuredOperator({ type, attributes }: GraphNode): Configured {
  // MindSpore's operator of that name is the approximation.
  const implied: Record<string, Literal> = /^GeLU$/.test(type) ? { approximate: true } : {};
  return { className: type, settings: new Map(Object.entries({ ...implied, ...attributes })) };
}

function spelled(value: Literal): string {
  if (Array.isArray(value)) return `(${value.map(spelled).join(', ')})`;
  if (typeof value === 'number')
    return value !== 0 && Math.abs(value) < 1e-3
      ? Number(value.toPrecision(6)).toExponential()
      : `${Number(value.toPrecision(7))}`;
  return typeof value === 'string' ? `'${value}'` : value === null ? 'None' : value ? 'True' : 'False';
}

function areEqual(a: Literal, b: Literal): boolean {
  if (Array.isArray(a) && Array.isArray(b))
    return a.length === b.length && a.every((one: Literal, i) => areEqual(one, b[i] as Literal));
  return typeof a === 'number' && typeof b === 'number' ? Math.abs(a - b) <= 1e-5 * Math.abs(b) : a === b;
}

/** The frameworks spell padding in too many ways to tell equal ones, so this is said only where the results differ. */
function paddingOf({ settings }: Configured): string {
  const isByName = /^(same|valid)$/.test(String(settings.get('pad_mode')));
  const names = (isByName ? ['pad_mode'] : ['pad_mode', 'padding']).filter((name) => settings.has(name));
  return names.map((name) => `\`${name}\` is ${spelled(settings.get(name)!)}`).join(' and ');
}

export function settingDifferences(own: Configured, theirs: Configured): SettingDifference[] {
  const differences = RULES.filter(({ of }) =>
    [own, theirs].every(({ className }) => of?.test(className) ?? true),
  ).flatMap(({ names, isFaultOf, meaning = (value) => value, absent }) => {
    const isFault = [own, theirs].every(({ className }) => isFaultOf?.test(className));
    const [here, there] = [own, theirs].map((of) => {
      const name = names.split(' ').find((one) => of.settings.has(one));
      const value = name === undefined ? undefined : of.settings.get(name);
      return name === undefined || value === undefined ? undefined : { name, value, meant: meaning(value, name, of) };
    });
    if (here && !there && isFault && absent !== undefined && !areEqual(here.meant, absent))
      return {
        text: `\`${here.name}\` is ${spelled(here.value)} here, and the reference has none`,
        isFault,
        name: here.name,
        value: spelled(here.value),
        baselineValue: 'None',
      };
    if (!here || !there || areEqual(here.meant, there.meant)) return [];
    const isMirrored =
      names === 'momentum' && /Norm/.test(own.className) && countsNewBatch(own) !== countsNewBatch(theirs);
    const advice = isMirrored ? `, which is ${spelled(1 - Number(there.value))} in this framework's terms` : '';
    const text = `\`${here.name}\` is ${spelled(here.value)} here and \`${there.name}\` ${spelled(there.value)} in the reference${advice}`;
    return { text, isFault, name: here.name, value: spelled(here.value), baselineValue: spelled(there.value) };
  });
  const [here, there] = [paddingOf(own), paddingOf(theirs)];
  const padding =
    differences.length === 0 &&
    here &&
    there &&
    here.replace('pad_mode', 'padding') !== there.replace('pad_mode', 'padding');
  return padding
    ? [
        {
          text: `${here} here, and ${there} in the reference`,
          isFault: false,
          name: 'padding',
          value: here,
          baselineValue: there,
        },
      ]
    : differences;
}
