/** Binds values to names, attributes and items. */
import type { Span } from '../../common/span';
import type { Expression, ExpressionOf } from '../../python/ast';
import { itemsOf } from './items';
import type { Abstract, Frame } from './model';
import { setAttribute, setEntry, settled } from './objects';
import { onTensors } from './operators';
import { numberOf, positional, sequence, unknown } from './values';

export function assign(target: Expression, value: Abstract, frame: Frame, origin?: Span): void {
  const { machine, environment } = frame;
  switch (target.kind) {
    case 'name': {
      const scope = environment.outerNames.has(target.name) ? environment.parent?.holder(target.name) : environment;
      const { variables, parent, origins } = scope ?? environment;
      machine.journal.set(variables, target.name, parent ? value : settled(machine, variables.get(target.name), value));
      if (origin) origins.set(target.name, origin);
      if (value.kind === 'traced') value.names.add(target.name);
      machine.observer?.token(frame, target.span, value);
      break;
    }
    case 'attribute': {
      const owner = machine.evaluate(target.object, frame);
      if (!storeInWeight(owner, target, value, frame)) setAttribute(owner, target.name, value, machine);
      machine.observer?.token(frame, target.span, value);
      break;
    }
    case 'subscript':
      setItem(target, value, frame, origin);
      break;
    case 'sequence':
      unpack(target, value, frame, origin);
      break;
    default:
  }
}

/** After an operation in place, every variable that held the tensor, alone or in a tuple or list, holds `value`. */
export function replaceEverywhere(innermost: Frame, old: Abstract, value: Abstract): void {
  const { journal } = innermost.machine;
  const replaced = (held: Abstract): Abstract => {
    if (held.kind !== 'sequence' || !held.items.includes(old)) return held === old ? value : held;
    const items = held.items.map((item) => (item === old ? value : item));
    if (held.type === 'tuple') return { ...held, items };
    journal.refill(held, items);
    return held;
  };
  for (let frame: Frame | undefined = innermost; frame?.function; frame = frame.calledAt?.frame) {
    const { variables } = frame.environment;
    for (const [name, held] of variables) {
      const now = replaced(held);
      if (now !== held) journal.set(variables, name, now);
    }
  }
}

/** Assigning a tensor to the attribute that holds a weight writes into the weight, which stays where it is. */
function storeInWeight(owner: Abstract, target: ExpressionOf<'attribute'>, value: Abstract, frame: Frame): boolean {
  const { dialect, tracer } = frame.machine;
  const held = owner.kind === 'instance' ? owner.attributes.get(target.name) : undefined;
  const name = dialect.storeFunction;
  if (!name || !tracer || held?.kind !== 'object' || dialect.role(held.path) !== 'weight') return false;
  tracer.apply({ name, ...positional(held, value), site: { frame, span: target.span } });
  return true;
}

function setItem(target: ExpressionOf<'subscript'>, value: Abstract, frame: Frame, origin?: Span): void {
  const { machine } = frame;
  const { journal } = machine;
  const [owner, index] = [machine.evaluate(target.object, frame), machine.evaluate(target.index, frame)];
  if (owner.kind === 'mapping') {
    setEntry(owner, index, value, machine);
  } else if (owner.kind === 'sequence') {
    const position = numberOf(index);
    const placed = position !== undefined && !owner.open && owner.items.at(position);
    if (placed) journal.refill(owner, owner.items.with(position, value));
    else journal.refill(owner, [...owner.items, value], true);
  } else {
    // In a graph, writing into a tensor makes a new one, and the name then stands for that.
    const { endLine, endColumn } = origin ?? target.span;
    const site = { frame, span: { ...target.span, endLine, endColumn }, callee: target };
    const updated = onTensors('__setitem__', [owner, index, value], site);
    if (updated && target.object.kind === 'name') assign(target.object, updated, frame);
  }
}

const endsOf = (target: Expression): Expression[] =>
  target.kind === 'sequence' ? target.items.flatMap(endsOf) : [target];

function unpack(
  { items: targets, span }: ExpressionOf<'sequence'>,
  value: Abstract,
  frame: Frame,
  origin?: Span,
): void {
  const ends = targets.flatMap(endsOf);
  const hasOneEach = value.kind === 'sequence' && value.isFlattened && value.items.length === ends.length;
  if (hasOneEach && ends.every(({ kind }) => kind !== 'starred')) {
    ends.forEach((target, i) => assign(target, value.items[i] ?? unknown(), frame, origin));
    return;
  }
  const star = targets.findIndex((target) => target.kind === 'starred');
  const { items, open } = itemsOf(value, { frame, span: origin ?? span }, star < 0 ? targets.length : undefined);
  const extra = items.length - targets.length;
  const fits = !open && (star < 0 ? extra === 0 : extra >= -1);
  targets.forEach((target, i) => {
    const inner = target.kind === 'starred' ? target.value : target;
    let part = items[star >= 0 && i > star ? i + extra : i];
    if (i === star) part = sequence('list', items.slice(i, i + extra + 1));
    if (!fits || !part) part = frame.machine.tracer?.either(items, 'what was unpacked here is not known') ?? unknown();
    assign(inner, part, frame, origin);
  });
}
