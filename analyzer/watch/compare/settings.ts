/** What differs between the live objects of two recordings: layers, losses, optimizers and plain settings. */
import { groupBy, once } from '../../common/collections';
import { counted } from '../../common/text';
import type { TracedObject, TracedValue, Variables } from '../../run/trace';
import { type Program, tracedObjectOf } from '../../source';
import type { Value } from '../../tensor/value';
import { codeAt } from './locator';
import { both, type Both, type Side } from './sides';
import type { Setting, SourceLine } from './types';

/** They name an object, or repeat its other settings. */
const NO_SETTING = /^_|^(name|built|params|init_args|auto_prefix)$/;
const LONGEST_VALUE = 80;

/** As Python writes it. Absent for what cannot be told from its text. */
export function valueText(value: TracedValue | Value | undefined): string | undefined {
  if (value?.kind === 'label') return value.text;
  if (value?.kind === 'sequence') {
    const texts = value.items.map(valueText);
    if (texts.includes(undefined)) return counted(texts.length, 'item');
    const items = texts.join(', ');
    return value.type === 'list' ? `[${items}]` : `(${items})`;
  }
  if (value?.kind === 'mapping')
    return `{${[...value.entries].map(([key, item]) => `${key}: ${valueText(item) ?? '…'}`).join(', ')}}`;
  if (value?.kind !== 'constant') return undefined;
  const { value: constant } = value;
  if (typeof constant === 'string') return `'${constant}'`;
  if (typeof constant !== 'number') return constant === null ? 'None' : constant ? 'True' : 'False';
  return constant !== 0 && Math.abs(constant) < 1e-4 ? constant.toExponential() : `${constant}`;
}

export function changeOf(name: string, texts: Both<string | undefined>): Setting[] {
  const [value, baselineValue] = texts.map((text) => text?.replace(new RegExp(`(.{${LONGEST_VALUE}}).+`, 's'), '$1…'));
  return value && baselineValue && texts[0] !== texts[1] ? [{ name, value, baselineValue }] : [];
}

/** The innermost parts that differ, and the objects that both hold in the same place. */
function walk(name: string, values: Both<TracedValue | undefined>, parts: Both<TracedObject>[]): Setting[] {
  const [own, other] = values;
  if (own?.kind === 'object' && other?.kind === 'object') parts.push([own, other]);
  if (own?.kind === 'mapping' && other?.kind === 'mapping' && own.entries.size === other.entries.size)
    return [...own.entries].flatMap(([key, item]) => walk(`${name}.${key}`, [item, other.entries.get(key)], parts));
  if (own?.kind === 'sequence' && other?.kind === 'sequence' && own.items.length === other.items.length) {
    const items = own.items.flatMap((item, i) => walk(`${name}[${i}]`, [item, other.items[i]], parts));
    if (items.length === 0 || own.items.some(({ kind }) => kind !== 'constant')) return items;
  }
  return changeOf(
    name,
    both((side) => valueText(values[side])),
  );
}

const familyOf = ({ path = '' }: TracedObject): string => path.replace(/\d+$/, '#');

export class Settings {
  private readonly objects = once(() => both((side) => this.programs[side].run.ranks[0]?.objects?.() ?? []));

  private readonly families = once(() => both((side) => groupBy(this.objects()[side], familyOf)));

  /** Objects pair by their role or their path, and else by their class in the order in which they were met. */
  private readonly pairs = once(() => {
    const keyOf = ({ role, path, className }: TracedObject): string => role ?? (path || className);
    const [own, other] = this.objects().map((objects) => groupBy(objects, keyOf));
    return [...own!].flatMap(([key, objects]) => {
      const theirs = other!.get(key) ?? [];
      return theirs.length === objects.length ? objects.map((one, i): Both<TracedObject> => [one, theirs[i]!]) : [];
    });
  });

  /** All that differ, whether or not they matter. An object that was handed to another is not told of twice. */
  readonly all = once(() => {
    const found = this.pairs().flatMap((pair) => this.between(pair, false));
    const repeats = ({ name, value }: Setting): boolean =>
      found.some((other) => name.endsWith(`.${other.name}`) && value === other.value);
    return found.filter((setting) => !repeats(setting));
  });

  /** Attributes are the framework's own business, and differ between its versions. */
  constructor(
    private readonly programs: Both<Program>,
    private readonly isSameVersion: boolean,
  ) {}

  get areRecorded(): boolean {
    return this.objects().every(({ length }) => length > 0);
  }

  /** Of two objects that a line names, and of their parts. */
  of(values: Both<Value | undefined>): Setting[] {
    const [own, other] = values.map((value) => value && tracedObjectOf(value));
    return own && other ? this.between([own, other], true) : [];
  }

  private lineOf(side: Side, { madeAt }: TracedObject): SourceLine | undefined {
    const place = madeAt && this.programs[side].placeOf({ ...madeAt, library: false });
    return place && { file: place.file, line: place.line, code: codeAt(this.programs[side], place.file, place.line) };
  }

  /** Layers are numbered, so with one more or less in a list, two that have the same path may be different ones. */
  private haveShifted(pair: Both<TracedObject>): boolean {
    const [own, other] = both((side) => this.families()[side].get(familyOf(pair[side]))?.length);
    return /(^|[._])\d+$/.test(pair[0].path ?? '') && own !== other;
  }

  private between(first: Both<TracedObject>, withParts: boolean): Setting[] {
    const found: Setting[] = [];
    const seen = new Set<TracedObject>();
    const pending = [first];
    for (const pair of pending) {
      const [{ className, path, role }, other] = pair;
      if (seen.has(pair[0]) || this.haveShifted(pair)) continue;
      seen.add(pair[0]);
      const differing = (variables: Both<Variables | undefined>): Setting[] =>
        [...(variables[0] ?? [])].flatMap(([name, value]) =>
          NO_SETTING.test(name) ? [] : walk(name, [value, variables[1]?.get(name)], withParts ? pending : []),
        );
      const given = changeOf('class', [className, other.className]);
      if (given.length === 0) given.push(...differing(both((side) => pair[side].settings?.())));
      const held = differing(both((side) => (role === 'optimizer' ? undefined : pair[side].attributes())));
      // The attributes follow from the arguments, under other names and in other units.
      for (const setting of given.length > 0 || !this.isSameVersion ? given : held) {
        const [madeAt, baseline] = both((side) => this.lineOf(side, pair[side]));
        found.push({ ...setting, owner: { className, path: path || undefined, role, madeAt, baseline } });
      }
    }
    return found;
  }
}
