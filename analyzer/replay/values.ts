/** The values that a frame offers, and the names by which expressions reach them. */
import { isDeepStrictEqual } from 'node:util';
import type { Launch } from '../run/run';
import { portValue, type Visit } from '../source';
import { missing } from '../tensor/types';
import type { Scope, Value } from '../tensor/value';
import { launchesOf, type Frame } from './frame';

export interface NamedValue {
  readonly name: string;
  readonly value: Value;
}

export const entriesOf = (scope: Scope): NamedValue[] =>
  scope.names().flatMap((name) => {
    const value = scope.lookup(name);
    return value ? [{ name, value }] : [];
  });

/** What tells two values apart without reading their elements: for a tensor, where they are kept. */
function identity(value: Value | undefined): unknown {
  if (value?.kind === 'tensor') return value.read();
  if (value?.kind === 'sequence') return value.items.map(identity);
  return value?.kind === 'object' ? value.label : value;
}

/** The variables that a statement gave a new value, or what it returned under the name `return`. */
export function madeBy(visit: Visit): NamedValue[] {
  const returned = visit.returned();
  if (returned) return [{ name: 'return', value: returned }];
  const changed = visit.changed?.();
  if (changed) return entriesOf({ ...visit.after, names: () => changed });
  const known = new Set(visit.before.names());
  return entriesOf(visit.after).filter(
    ({ name, value }) => !known.has(name) || !isDeepStrictEqual(identity(visit.before.lookup(name)), identity(value)),
  );
}

export function operandsOf({ run, node }: Launch): Value[] {
  return node.operands.map((port, position): Value => {
    const { literal } = port.node;
    const isScalar = literal !== undefined && (literal === null || typeof literal !== 'object');
    if (isScalar) return { kind: 'constant', value: literal };
    const source = portValue(run, port);
    // An operator that ran in between may have overwritten what the port first held.
    return source.kind === 'tensor' ? Object.assign(source, { read: () => run.operand(node, position) }) : source;
  });
}

export const outputsOf = ({ run, node }: Launch): Value[] =>
  node.outputs.map((_, slot) => portValue(run, { node, slot }));

/** Such as `Log output`, or `Split output 1`. */
export function namedOutputs(launch: Launch): NamedValue[] {
  const { type, outputs } = launch.node;
  return outputsOf(launch).map((value, i) => ({ name: `${type} output${outputs.length > 1 ? ` ${i}` : ''}`, value }));
}

/** What a forward line returns or assigns. Elsewhere, and at a single kernel, what the last operator makes. */
export function resultsOf(frame: Frame): NamedValue[] {
  const { visit, position } = frame;
  const isLine =
    visit !== position.moment.visit || (position.moment.pass === 'forward' && position.kernel === undefined);
  const made = visit && isLine ? madeBy(visit) : [];
  return made.length > 0 ? made : launchesOf(frame).slice(-1).flatMap(namedOutputs);
}

export function resultOf(frame: Frame): Value {
  const items = resultsOf(frame).map(({ value }) => value);
  return items.length > 1
    ? { kind: 'sequence', type: 'tuple', items }
    : (items[0] ?? missing('this line makes no value'));
}

/**
 * The frame's variables before or after its statement, with `step`, `rank`, `result` and `instance`. A local variable
 * hides those, and they hide globals: scripts often call their training cell `step`.
 */
export function scopeOf(frame: Frame, when: 'before' | 'after', result = () => resultOf(frame)): Scope {
  const { step } = frame.position.plan;
  const variables = frame.visit?.[when];
  const extras = new Map<string, () => Value>([
    ['step', () => ({ kind: 'constant', value: step.number })],
    ['rank', () => ({ kind: 'constant', value: step.rank.id })],
    ['result', result],
  ]);
  // Only a trace knows that a line ran in no inner cell.
  if (frame.visit?.changed) extras.set('instance', () => ({ kind: 'constant', value: frame.visit?.instance ?? '' }));
  return {
    names: () => [...new Set([...(variables?.names() ?? []), ...extras.keys()])],
    lookup(name) {
      const extra = extras.get(name);
      return extra && !variables?.names().includes(name) ? extra() : variables?.lookup(name);
    },
  };
}
