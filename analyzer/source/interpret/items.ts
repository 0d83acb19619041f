/** Reading the items of containers and tensors. */
import { rangeOf } from '../match/settings/indexing';
import { call } from './frame';
import { bind } from './members';
import type { Abstract, Mapping, Sequence, Site } from './model';
import { classMember, lineage } from './objects';
import { onTensors } from './operators';
import { addOwner, keyText, NONE, numberOf, positional, sequence, unknown } from './values';

export function item(object: Abstract, index: Abstract, site: Site): Abstract {
  const { tracer } = site.frame.machine;
  if (object.kind === 'instance') {
    const getter = bind(classMember(lineage(object.class), '__getitem__'), object, site);
    if (getter) return call(getter, positional(index), site);
    if (object.base) return item(object.base, index, site);
  }
  if (object.kind === 'unknown' && object.unlessNone) return item(object.unlessNone, index, site);
  const listed = object.kind === 'unknown' && object.weights && tracer?.listed(object.weights);
  if (listed) return item(listed, index, site);
  if (object.kind === 'sequence' || object.kind === 'mapping') return containerItem(object, index, site);
  const traced = onTensors('__getitem__', [object, index], site);
  if (traced) return traced;
  const part = unknown();
  if (object.kind === 'unknown') addOwner(part, object, keyText(index) ?? '*');
  return part;
}

function containerItem(from: Sequence | Mapping, index: Abstract, site: Site): Abstract {
  const found = from.kind === 'sequence' ? sequenceItem(from, index) : from.entries.get(keyText(index) ?? '');
  if (found) return found;
  const choices = from.kind === 'sequence' ? from.items : [...from.entries.values()];
  return site.frame.machine.tracer?.either(choices, 'the index that picked it is not known') ?? unknown();
}

function sequenceItem(from: Sequence, index: Abstract): Abstract | undefined {
  if (from.open) {
    if (index.kind === 'slice') return { ...sequence(from.type, from.items, true), chain: from.chain };
    // Only an example of the items is known, which is enough to call a cell but not to name a value.
    const [example] = from.items;
    return from.items.length === 1 && (example?.kind === 'instance' || example?.kind === 'object')
      ? example
      : undefined;
  }
  if (index.kind !== 'slice') return from.items.at(numberOf(index) ?? Infinity);
  const range = rangeOf(index.bounds, from.items.length);
  if (!range) return sequence(from.type, from.items, true);
  const items = Array.from({ length: range.count }, (_, i) => from.items[range.start + i * range.step] ?? NONE);
  return { ...sequence(from.type, items), chain: from.chain };
}

/** What a loop over a value would see. Where the length is unknown, the result is open. */
export function itemsOf(value: Abstract, site: Site, count?: number): Sequence {
  const { tracer } = site.frame.machine;
  if (value.kind === 'sequence') return value;
  if (value.kind === 'mapping') return sequence('list', [...value.keys.values()], value.open);
  const listed = value.kind === 'unknown' && value.weights && tracer?.listed(value.weights);
  if (listed) return listed;
  const inner = value.kind === 'instance' ? value.base : value.kind === 'unknown' ? value.unlessNone : undefined;
  if (inner) return itemsOf(inner, site, count);
  const lifted = tracer?.lift(value) ?? value;
  const items = lifted.kind === 'traced' ? tracer?.unpack(lifted, site, count) : undefined;
  if (items) return sequence('tuple', items);
  return sequence('list', [item(lifted, unknown(), site)], true);
}
