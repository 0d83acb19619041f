/** What MindSpore's mapping tables say about a PyTorch or TensorFlow API. */
import { groupBy } from '../../analyzer/common/collections';
import aliases from './tables/aliases.json';
import pytorch from './tables/pytorch.json';
import tensorflow from './tables/tensorflow.json';

/** The tables list what exists, so `unmapped` never means unsupported. */
export const STATUSES = ['unmapped', 'differs', 'mapped'] as const;
export type Status = (typeof STATUSES)[number];

export interface Counterpart {
  readonly api: string;
  /** `consistent`, `differs`, or `unrated` where the table gives no verdict. */
  readonly verdict: string;
  /** The version of the source library that it was compared with. */
  readonly sourceVersion: string;
  readonly tableVersion: string;
}

export interface Mapping {
  readonly status: Status;
  readonly counterparts: readonly Counterpart[];
  readonly notes: readonly string[];
}

const ROWS = groupBy([...pytorch, ...tensorflow], ([source = '']) => source);
const ALIASES = new Map(Object.entries(aliases));
const NAMESPACES = new Set(
  [...ROWS.keys()].flatMap((api) => [...api.matchAll(/\./g)].map(({ index }) => api.slice(0, index))),
);

const PACKAGES = /^(torch(vision|audio|text)?|tensorflow(_probability|_addons)?|(tf_)?keras)(\.|$)/;
export const isFrameworkModule = (module: string): boolean => PACKAGES.test(module);

/** Spellings that lead to the same API whatever follows them. */
const RESPELLINGS: readonly [RegExp, string][] = [
  [/^tensorflow_probability\b/, 'tfp'],
  [/^tensorflow(\.compat\.v2|\.python(?=\.keras))?\b/, 'tf'],
  [/^(tf_)?keras\b/, 'tf.keras'],
  [/^tf\.(?=(optimizers|initializers|losses|metrics)\.[A-Z])/, 'tf.keras.'],
  [/^tf\.keras\.optimizers\.(legacy|experimental)\./, 'tf.keras.optimizers.'],
  [/^torch\.nn\.modules\.([a-z_]+\.)?(?=[A-Z])/, 'torch.nn.'],
  [/^torch\.optim\.(?!lr_scheduler|swa_utils)[a-z_]+\.(?=[A-Z])/, 'torch.optim.'],
  [/^torch\.utils\.data\.(dataloader|dataset|sampler)\./, 'torch.utils.data.'],
  [/^torchvision\.(transforms|datasets)\.(?!v2\.)[a-z_]+\.(?=[A-Z])/, 'torchvision.$1.'],
];

export const isListed = (api: string): boolean => ROWS.has(api);

/** The name under which the tables list an API or, if they do not, its usual spelling. */
export function canonical(dotted: string): string {
  const name = RESPELLINGS.reduce((text, [pattern, usual]) => text.replace(pattern, usual), dotted);
  // The tables cover TensorFlow 1 and 2, and spell the APIs of the first in both ways.
  const bare = name.replace(/^tf\.compat\.v1\./, 'tf.');
  const parent = bare.replace(/\.\w+$/, '');
  // A constant of a listed class, or a function of a listed module, has no row of its own.
  const isPart = /\.[A-Z_]+$/.test(bare) || parent.startsWith('tf.keras.datasets.');
  const candidates = [
    name,
    bare,
    ALIASES.get(bare),
    bare.replace(/^tf\./, 'tf.compat.v1.'),
    isPart ? parent : undefined,
  ];
  return candidates.find((candidate) => candidate && ROWS.has(candidate)) ?? ALIASES.get(name) ?? name;
}

/** Whether the name is a module that holds APIs, and is not one itself. */
export const isNamespace = (api: string): boolean => !ROWS.has(api) && (NAMESPACES.has(api) || !api.includes('.'));

const isDropped = (api: string, { tableVersion }: Counterpart): boolean =>
  !(api.startsWith('tf') ? ['2.1'] : ['2.6.0', '2.4.10']).includes(tableVersion);

export function mappingOf(api: string): Mapping {
  const counterparts = (ROWS.get(api) ?? [])
    .filter(([, target]) => target)
    .map(([, target = '', verdict = '', sourceVersion = '', tableVersion = '']) => ({
      api: target,
      verdict,
      sourceVersion,
      tableVersion,
    }));
  const some = (test: (one: Counterpart) => boolean) => counterparts.some(test);
  const isAlike = some(({ verdict }) => verdict === 'consistent');
  const differs = !isAlike && some(({ verdict }) => verdict === 'differs');
  const notes = [
    some(({ verdict }) => verdict === 'unrated') && 'The tables do not say whether they behave alike.',
    some((one) => isDropped(api, one)) && 'Only a hint: later tables dropped this pair.',
  ];
  return {
    status: counterparts.length === 0 ? 'unmapped' : differs ? 'differs' : 'mapped',
    counterparts,
    notes: notes.filter((note) => note !== false),
  };
}

const PYTORCH_ONLY = 'out layout device requires_grad pin_memory memory_format stable sparse_grad size_average reduce';

/** The keywords of a call that the tables overlook when they call a pair consistent. */
export function overlookedParameters(api: string, keywords: readonly string[]): string[] {
  const alike = mappingOf(api).counterparts.find(({ verdict }) => verdict === 'consistent');
  if (!alike || !api.startsWith('torch.')) return [];
  const names = `${PYTORCH_ONLY}${alike.tableVersion === '2.6.0' ? '' : ' inplace generator'}`.split(' ');
  return keywords.filter((keyword) => names.includes(keyword));
}
