/** The built-in and standard functions that shape a network's code. */
import { pythonRange } from '../../python/constants';
import { itemsOf } from './items';
import { mapOver } from './library';
import { attribute } from './members';
import type { Abstract, Arguments, Sequence, Site } from './model';
import { classMember, forgetData, lineage, setAttribute } from './objects';
import { binary, known, LONGEST_LIST, onTensors, truth } from './operators';
import { constant, keyText, lastName, leaves, mapping, NONE, numberOf, sequence, unknown, weightsIn } from './values';

type Builtin = (args: readonly Abstract[], site: Site, keywords: Arguments['keywords']) => Abstract | undefined;

const numeric =
  (compute: (...numbers: number[]) => number, float?: boolean): Builtin =>
  (args) => {
    const parts = args.some((arg) => arg.kind === 'sequence' && arg.open) ? [] : args.flatMap(leaves);
    const numbers = parts.map((part) => numberOf(part) ?? NaN);
    const result = numbers.length && !numbers.includes(NaN) ? compute(...numbers) : NaN;
    if (Number.isNaN(result)) return undefined;
    return constant(result, float ?? parts.some((part) => part.kind === 'constant' && part.float));
  };

const withItems =
  (
    make: (list: Sequence, rest: readonly Abstract[], site: Site, keywords: Arguments['keywords']) => Abstract,
  ): Builtin =>
  ([first, ...rest], site, keywords) =>
    make(first ? itemsOf(first, site) : sequence('list', []), rest, site, keywords);

/** In the set-up there is no graph to list weights by, so a list of them stays as it is. */
const converting =
  (type: Sequence['type']): Builtin =>
  (args, site, keywords) =>
    weightsIn(args[0]) && !site.frame.machine.tracer
      ? args[0]
      : withItems(({ items, open }) => sequence(type, items, open))(args, site, keywords);

const range: Builtin = (args) => {
  const { start = 0, step = 1, length = Infinity } = pythonRange(args.map((arg) => numberOf(arg) ?? NaN)) ?? {};
  if (length > LONGEST_LIST) return sequence('list', [unknown()], true);
  return sequence(
    'list',
    Array.from({ length }, (_, i) => constant(start + i * step)),
  );
};

const zip: Builtin = (args, site) => {
  const lists = args.map((arg) => itemsOf(arg, site));
  if (lists.some((list) => list.open)) {
    const example = ({ items: [first, second] }: Sequence): Abstract =>
      first && !second && first.kind !== 'constant' && (first.kind !== 'traced' || first.open === 'gradient')
        ? first
        : unknown();
    return sequence('list', [sequence('tuple', lists.map(example))], true);
  }
  const length = lists.length && Math.min(...lists.map((list) => list.items.length));
  return sequence(
    'list',
    Array.from({ length }, (_, i) =>
      sequence(
        'tuple',
        lists.map((list) => list.items[i] ?? NONE),
      ),
    ),
  );
};

const sorted: Builtin = ([list = NONE], site, keywords) => {
  const { items, open } = itemsOf(list, site);
  const values = items.flatMap((item) =>
    item.kind === 'constant' && item.value !== null ? [{ item, key: item.value }] : [],
  );
  if (open || keywords.size > 0 || values.length < items.length) return undefined;
  return sequence(
    'list',
    values.sort((a, b) => Number(a.key > b.key) - Number(a.key < b.key)).map(({ item }) => item),
  );
};

const dict: Builtin = ([first], site, keywords) => {
  const given =
    first?.kind === 'mapping'
      ? [...first.entries].map(([key, value]) => sequence('tuple', [constant(key), value]))
      : [];
  const { items, open } =
    first && first.kind !== 'mapping' ? itemsOf(first, site) : sequence('list', given, first?.open);
  const pairs = items
    .map((pair) => itemsOf(pair, site).items)
    .map(([key = unknown(), value = unknown()]) => [key, value] as const);
  const made = mapping([...pairs, ...[...keywords].map(([key, value]) => [constant(key), value] as const)]);
  made.open ||= open;
  return made;
};

function isInstance(value: Abstract, type: Abstract, site: Site): boolean | undefined {
  if (value.kind === 'unknown' || (value.kind === 'traced' && value.mayBeConstant)) return undefined;
  if (type.kind === 'class') return value.kind === 'instance' && lineage(value.class).includes(type);
  if (type.kind !== 'library') return undefined;
  const name = lastName(type.path);
  if (site.frame.machine.dialect.role(type.path) === 'tensor')
    return value.kind === 'object' ? undefined : value.kind === 'traced';
  if (
    /^collections\.(abc\.)?(Iterable|Sequence)$/.test(type.path) &&
    (value.kind === 'sequence' || numberOf(value) !== undefined)
  )
    return value.kind === 'sequence';
  if (!type.path.startsWith('builtins.'))
    return (value.kind === 'object' && lastName(value.path) === name) || undefined;
  if (value.kind === 'sequence') return value.type === name;
  if (value.kind !== 'constant') return value.kind === 'mapping' && name === 'dict';
  const types = { string: ['str'], boolean: ['bool', 'int'], number: [value.float ? 'float' : 'int'] };
  return value.value !== null && types[typeof value.value as keyof typeof types].includes(name);
}

const anyOf = (facts: (boolean | undefined)[]): boolean | undefined =>
  facts.includes(true) || (facts.includes(undefined) ? undefined : false);

const partial: Builtin = ([callee, ...args], _, keywords) =>
  callee && { kind: 'partial', callee, given: { args, keywords } };

const BUILTINS = new Map(
  Object.entries<Builtin>({
    range,
    zip,
    dict,
    'collections.OrderedDict': dict,
    'functools.partial': partial,
    list: converting('list'),
    tuple: converting('tuple'),
    sorted,
    reversed: withItems(({ items, open }) => sequence('list', items.toReversed(), open)),
    enumerate: withItems(({ items, open }, [first], _, keywords) => {
      const start = open ? undefined : numberOf(first ?? keywords.get('start') ?? constant(0));
      const pair = (item: Abstract, i: number): Abstract =>
        sequence('tuple', [
          start === undefined ? unknown() : constant(start + i),
          open && item.kind === 'constant' ? unknown() : item,
        ]);
      return sequence('list', items.map(pair), open);
    }),
    sum: withItems(({ items, open }, [start = constant(0)], site) =>
      open
        ? (site.frame.machine.tracer?.derived(items, 'the number of terms is not known', site) ?? unknown())
        : items.reduce((total, item) => binary('+', total, item, site), start),
    ),
    len: ([value = NONE], site) => {
      const shape = value.kind === 'traced' ? attribute(value, 'shape', site) : undefined;
      if (shape) return (shape.kind === 'sequence' && shape.items[0]) || unknown();
      const { items, open } = itemsOf(value, site);
      return open ? unknown() : constant(items.length);
    },
    filter: ([, list = NONE], site) => sequence('list', itemsOf(list, site).items, true),
    map: (args, site, keywords) => mapOver({ args, keywords }, site),
    slice: (args) => ({
      kind: 'slice',
      bounds: args.length === 1 ? [NONE, ...args, NONE] : [...args, NONE].slice(0, 3),
    }),
    isinstance: ([value = NONE, types = NONE], site) =>
      known(anyOf(leaves(types).map((type) => isInstance(value, type, site)))),
    bool: ([value = NONE], site) => known(truth(value, site)),
    str: ([value]) =>
      value?.kind === 'constant' && Number.isInteger(value.value) && !value.float
        ? constant(String(value.value))
        : unknown(),
    getattr: ([owner = NONE, name], site) =>
      name?.kind === 'constant' ? attribute(owner, String(name.value), site) : unknown(),
    hasattr: ([owner, name]) => {
      const key = keyText(name) ?? '';
      const found = owner?.kind === 'instance' && (owner.attributes.get(key) ?? classMember(lineage(owner.class), key));
      return known(found ? true : undefined);
    },
    setattr: ([owner = NONE, name, value = NONE], site) => {
      if (keyText(name) === undefined) forgetData(owner, site.frame.machine);
      setAttribute(owner, keyText(name) ?? '*', value, site.frame.machine);
      return NONE;
    },
    vars: ([owner], site) => owner && attribute(owner, '__dict__', site),
    'itertools.repeat': ([item = NONE, count = unknown()], site) => binary('*', sequence('list', [item]), count, site),
    super: (_, { frame }) => {
      const [self, after] = [frame.function?.self, frame.environment.enclosingClass()];
      return self?.kind === 'instance' && after ? { kind: 'super', self, after } : unknown();
    },
    print: () => NONE,
    float: (args, site, keywords) => {
      const infinity = /^([+-]?)inf(inity)?$/i.exec(keyText(args[0]) ?? '');
      return infinity
        ? constant(Number(`${infinity[1]}Infinity`), true)
        : numeric((x) => x, true)(args, site, keywords);
    },
    int: numeric(Math.trunc, false),
    abs: numeric(Math.abs),
    min: numeric(Math.min),
    max: numeric(Math.max),
    pow: numeric(Math.pow),
    'math.sqrt': numeric(Math.sqrt, true),
    'math.exp': numeric(Math.exp, true),
    'math.log': numeric((x, base = Math.E) => Math.log(x) / Math.log(base), true),
    'math.pow': numeric(Math.pow, true),
    'math.floor': numeric(Math.floor, false),
    'math.ceil': numeric(Math.ceil, false),
    'math.prod': numeric((...factors) => factors.reduce((a, b) => a * b)),
  }),
);

/** Absent where the name is not Python's own. */
export function callBuiltin(path: string, given: Arguments, site: Site): Abstract | undefined {
  const name = path.replace(/^builtins\./, '');
  const isPartial = site.frame.machine.dialect.role(path) === 'partial';
  const builtin = isPartial ? partial : BUILTINS.get(name);
  const result = given.incomplete && name !== 'print' ? undefined : builtin?.(given.args, site, given.keywords);
  if (result || name === path) return result;
  return (name === 'abs' ? onTensors(name, given.args, site) : undefined) ?? unknown();
}
