/** The methods of lists, dicts and strings. */
import { itemsOf } from './items';
import type { Abstract, Arguments, Mapping, Sequence, Site } from './model';
import { setEntry } from './objects';
import { addOwner, constant, keyText, mapping, NONE, numberOf, sequence, unknown } from './values';

/** Absent where the receiver is no container. */
export function callContainerMethod(
  receiver: Abstract,
  name: string,
  given: Arguments,
  site: Site,
): Abstract | undefined {
  if (receiver.kind === 'sequence') return onSequence(receiver, name, given.args, site);
  if (receiver.kind === 'mapping') return onMapping(receiver, name, given, site);
  if (receiver.kind !== 'constant' || typeof receiver.value !== 'string') return undefined;
  if (name === 'lower') return constant(receiver.value.toLowerCase());
  return name === 'upper' ? constant(receiver.value.toUpperCase()) : unknown();
}

function extend(list: Sequence, more: Sequence, { frame }: Site): Abstract {
  const open = list.open || more.open;
  more.items.forEach((item, i) => addOwner(item, list, open ? '*' : String(list.items.length + i)));
  frame.machine.journal.refill(list, [...list.items, ...more.items], open);
  return NONE;
}

function onSequence(
  list: Sequence,
  name: string,
  [first = NONE, second = NONE]: readonly Abstract[],
  site: Site,
): Abstract {
  const { dialect, journal, tracer } = site.frame.machine;
  const { items } = list;
  const position = list.open ? undefined : first === NONE ? -1 : numberOf(first);
  switch (name) {
    case 'append':
      return extend(list, sequence('list', [first]), site);
    case 'extend':
      return extend(list, itemsOf(first, site), site);
    case 'insert':
      journal.refill(list, items.toSpliced(position ?? 0, 0, second), position === undefined);
      return NONE;
    case 'pop':
      if (position === undefined) break;
      journal.refill(list, items.toSpliced(position, 1));
      return items.at(position) ?? unknown();
    case 'reverse':
      journal.refill(list, items.toReversed());
      return NONE;
    case 'copy':
    case dialect.cellsMethod:
      return sequence('list', items, list.open);
    case 'sort':
    case 'remove':
    case 'clear':
      break;
    default:
      return unknown();
  }
  journal.refill(list, items, true);
  return tracer?.either(items, 'the list changed in a way that Graphstep does not follow') ?? unknown();
}

/** Gives false, and changes nothing, unless all the new entries are known. */
function update(table: Mapping, { args: [source = mapping()], keywords, incomplete }: Arguments, site: Site): boolean {
  if (source.kind !== 'mapping' || source.open || incomplete) return false;
  for (const [text, value] of [...source.entries, ...keywords])
    setEntry(table, source.keys.get(text) ?? constant(text), value, site.frame.machine);
  return true;
}

function onMapping(table: Mapping, name: string, given: Arguments, site: Site): Abstract {
  const [first, second] = given.args;
  const { journal } = site.frame.machine;
  const key = keyText(first);
  if (name === 'update' && update(table, given, site)) return NONE;
  const popped = name === 'pop' && key !== undefined && table.entries.get(key);
  if (popped) {
    for (const part of [table.keys, table.entries]) journal.set(part, key, undefined);
    return popped;
  }
  switch (name) {
    case 'keys':
      return itemsOf(table, site);
    case 'values':
      return sequence('list', [...table.entries.values()], table.open);
    case 'items': {
      const pairs = [...table.entries].map(([text, value]) =>
        sequence('tuple', [table.keys.get(text) ?? unknown(), value]),
      );
      return sequence('list', pairs, table.open);
    }
    case 'get':
      return key === undefined ? unknown() : (table.entries.get(key) ?? (table.open ? unknown() : (second ?? NONE)));
    case 'copy':
      return { ...table, entries: new Map(table.entries), keys: new Map(table.keys) };
    default:
      table.open = true;
      for (const text of table.entries.keys()) journal.set(table.entries, text, unknown());
      return unknown();
  }
}
