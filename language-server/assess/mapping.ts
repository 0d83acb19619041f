/** What MindSpore's mapping tables say about a PyTorch or TensorFlow API, and what calling the counterparts showed. */
import { groupBy } from '../../analyzer/common/collections';
import { adviceOn } from './advice';
import { type Check, checksOf } from './checks';
import aliases from './tables/aliases.json';
import pytorch from './tables/pytorch.json';
import tensorflow from './tables/tensorflow.json';

/** The tables list what exists, so `unmapped` never means unsupported. `unassessed` is another library's. */
export const STATUSES = ['unmapped', 'unassessed', 'differs', 'mapped'] as const;
export type Status = (typeof STATUSES)[number];

export interface Counterpart {
  readonly api: string;
  /** `consistent`, `differs`, or `unrated` where the table gives no verdict. */
  readonly verdict: string;
  /** The version of the source library that it was compared with. Both are absent for one that the tables lack. */
  readonly sourceVersion?: string;
  readonly tableVersion?: string;
  readonly devices: Check['devices'];
  readonly checked: Check['result'];
}

export type Keywords = ReadonlyMap<string, string>;

export interface Mapping {
  readonly status: Status;
  /** The one to use comes first. */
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
  tableVersion !== undefined && !(api.startsWith('tf') ? ['2.1'] : ['2.6.0', '2.4.10']).includes(tableVersion);

const runsOnCpu = ({ checked, devices }: Counterpart): boolean =>
  checked !== 'no-cpu' && (devices.length === 0 || devices.includes('CPU'));

/** One example call can show a difference, and cannot overrule one that the tables know of. */
function counterpartsOf(api: string): Counterpart[] {
  const rows = ROWS.get(api) ?? [];
  const found = checksOf(api).checks.flatMap(({ api: target, result, devices }) => {
    const [, , listed, sourceVersion, tableVersion] = rows.find((row) => row[1] === target) ?? [];
    const rated = listed ?? 'unrated';
    const verdict = result === 'differs' ? 'differs' : result === 'same' && rated === 'unrated' ? 'consistent' : rated;
    return result === 'absent' ? [] : { api: target, verdict, sourceVersion, tableVersion, devices, checked: result };
  });
  const rank = (one: Counterpart): number =>
    4 * Number(!runsOnCpu(one)) + 2 * Number(one.checked === 'differs') + Number(one.verdict === 'differs');
  return found.sort((a, b) => rank(a) - rank(b));
}

const PYTORCH_ONLY = 'out layout device requires_grad pin_memory memory_format stable sparse_grad size_average reduce';

/** The keywords of a call that the counterpart to use does not take or does not treat alike, each with a sentence. */
export function troublesOf(api: string, keywords: Keywords): Map<string, string> {
  const [first] = adviceOn(api) ? [] : counterpartsOf(api);
  const { lacks = [], keywords: tried = {} } = checksOf(api).checks.find((one) => one.api === first?.api) ?? {};
  const troubles = new Map<string, string>();
  for (const [name, value] of first ? keywords : []) {
    const [example, clause] = Object.entries(tried).find(([text]) => text.startsWith(`${name}=`)) ?? [];
    const isOpposite = /^(True|False|None)$/.test(value) && example !== `${name}=${value}`;
    if (lacks.includes(name)) troubles.set(name, `It does not take \`${name}\`.`);
    else if (clause && !isOpposite) troubles.set(name, `With \`${example}\`, it ${clause}.`);
    else if (api.startsWith('torch.') && PYTORCH_ONLY.split(' ').includes(name))
      troubles.set(name, `It may not take \`${name}\`.`);
  }
  return troubles;
}

/** The `calls` are the keywords of each use. */
export function mappingOf(api: string, calls: readonly Keywords[]): Mapping {
  if (!isFrameworkModule(api) && !/^tfp?\./.test(api)) return { status: 'unassessed', counterparts: [], notes: [] };
  const advice = adviceOn(api);
  if (advice) {
    const { counterpart: target, text } = advice;
    const counterparts = target ? [{ api: target, verdict: 'differs', devices: [], checked: 'uncalled' } as const] : [];
    return { status: 'differs', counterparts, notes: [text] };
  }
  const counterparts = counterpartsOf(api);
  const [first] = counterparts;
  const { checks, spelling } = checksOf(api);
  const absent = checks.filter(({ result }) => result === 'absent').map((one) => one.api);
  const gone = absent.map((target) => `The tables give \`${target}\`, which MindSpore does not have.`);
  if (!first) return { status: 'unmapped', counterparts, notes: gone };
  const { difference } = checks.find((one) => one.api === first.api)!;
  const troubles = [...new Set(calls.flatMap((keywords) => [...troublesOf(api, keywords).values()]))];
  const differs = first.verdict === 'differs' || !runsOnCpu(first) || troubles.length > 0;
  const notes = [
    !runsOnCpu(first) && 'It does not run on CPU.',
    difference && `${difference}.`,
    first.verdict === 'differs' && !difference && "MindSpore's documentation lists differences.",
    ...troubles,
    spelling && `For \`${spelling[0]}\`, write \`${spelling[1]}\`.`,
    first.verdict === 'unrated' && 'The tables do not say whether they behave alike.',
    first.checked === 'uncalled' && !differs && 'It exists, and was not called.',
    first.checked !== 'same' && isDropped(api, first) && 'Only a hint: later tables dropped this pair.',
  ];
  return {
    status: differs ? 'differs' : 'mapped',
    counterparts,
    notes: notes.filter((note) => typeof note === 'string'),
  };
}
