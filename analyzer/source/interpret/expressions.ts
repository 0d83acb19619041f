/** Evaluates expressions as far as the source alone allows, and hands tensor operations to the tracer. */
import type { Argument, Clause, Expression, ExpressionOf, FunctionDefinition } from '../../python/ast';
import { assign } from './assignment';
import { chooseBranch, repeat } from './branches';
import { call } from './frame';
import { item, itemsOf } from './items';
import { attribute } from './members';
import {
  type Abstract,
  type Arguments,
  Environment,
  type Frame,
  type Sequence,
  type Site,
  type UserFunction,
} from './model';
import { binary, truth, unary } from './operators';
import { addOwner, constant, mapping, NONE, sequence, unknown } from './values';

export function evaluate(expression: Expression, frame: Frame): Abstract {
  const value = valueOf(expression, frame);
  if (expression.kind === 'name' || expression.kind === 'attribute') {
    frame.machine.observer?.token(frame, expression.span, value);
  }
  return value;
}

function valueOf(expression: Expression, frame: Frame): Abstract {
  const site: Site = { frame, span: expression.span };
  const of = (part: Expression): Abstract => evaluate(part, frame);
  switch (expression.kind) {
    case 'name':
      return frame.environment.lookup(expression.name) ?? { kind: 'library', path: `builtins.${expression.name}` };
    case 'constant':
      return constant(expression.value, expression.float);
    case 'ellipsis':
      return { kind: 'ellipsis' };
    case 'attribute':
      return attribute(of(expression.object), expression.name, site);
    case 'subscript':
      return item(of(expression.object), of(expression.index), site);
    case 'slice':
      return { kind: 'slice', bounds: expression.bounds.map((bound) => (bound ? of(bound) : NONE)) };
    case 'call':
      return call(of(expression.callee), argumentsOf(expression.args, frame), {
        ...site,
        callee: expression.callee,
      });
    case 'binary':
      return binary(expression.operator, of(expression.left), of(expression.right), site);
    case 'unary':
      return unary(expression.operator, of(expression.operand), site);
    case 'logical':
      return logical(expression, site);
    case 'conditional': {
      const [then, otherwise] = [() => of(expression.then), () => of(expression.otherwise)];
      const taken = truth(of(expression.test), site);
      if (taken !== undefined) return taken ? then() : otherwise();
      return chooseBranch(frame, { run: then }, { run: otherwise }).value;
    }
    case 'sequence':
      return spread(expression.type, expression.items, frame);
    case 'dict':
      return dictionary(expression, frame);
    case 'lambda':
      return defineFunction(expression.definition, frame);
    case 'comprehension':
      return comprehension(expression, frame);
    case 'named': {
      const value = of(expression.value);
      assign(expression.target, value, frame);
      return value;
    }
    case 'text': {
      const parts = expression.parts.map(of);
      const plain = parts.flatMap((part) => (part.kind === 'constant' && printsAlike(part) ? [part.value] : []));
      return plain.length === parts.length ? constant(plain.join('')) : unknown();
    }
    case 'starred':
      return of(expression.value);
    case 'opaque':
      return (
        frame.machine.tracer?.derived(expression.parts.map(of), 'Graphstep does not follow this syntax', site) ??
        unknown()
      );
  }
}

/** Whether JavaScript and Python write a constant the same way. */
const printsAlike = ({ value, float }: { value: unknown; float?: boolean }): boolean =>
  typeof value === 'string' || (typeof value === 'number' && !float);

export function defineFunction(definition: FunctionDefinition, frame: Frame): UserFunction {
  const defaults = new Map<string, Abstract>();
  for (const { name, fallback } of definition.parameters) if (fallback) defaults.set(name, evaluate(fallback, frame));
  const made: UserFunction = { kind: 'function', definition, closure: frame.environment, defaults };
  const functions = frame.machine.inventory?.functions;
  functions?.set(definition, [...(functions.get(definition) ?? []).slice(0, 7), made]);
  return made;
}

function logical({ operator, left, right }: ExpressionOf<'logical'>, site: Site): Abstract {
  const first = evaluate(left, site.frame);
  const firstHolds = truth(first, site);
  const decisive = operator === 'or';
  if (firstHolds === decisive) return first;
  const second = evaluate(right, site.frame);
  if (firstHolds !== undefined) return second;
  return second.kind === 'constant' && second.value === decisive && first.kind === 'unknown' && !decisive
    ? second
    : unknown();
}

function spread(type: Sequence['type'], parts: readonly Expression[], frame: Frame): Sequence {
  let open = false;
  const items = parts.flatMap((part) => {
    if (part.kind !== 'starred') return [evaluate(part, frame)];
    const inner = itemsOf(evaluate(part.value, frame), { frame, span: part.span });
    open ||= inner.open;
    return inner.items;
  });
  return sequence(type, items, open);
}

function argumentsOf(given: readonly Argument[], frame: Frame): Arguments {
  const plain = spread(
    'tuple',
    given.flatMap(({ name, value }) => (name ? [] : [value])),
    frame,
  );
  const keywords = new Map<string, Abstract>();
  let incomplete = plain.open;
  for (const { name, value: expression } of given) {
    if (!name) continue;
    const value = evaluate(expression, frame);
    if (name !== '**') keywords.set(name, value);
    else if (value.kind === 'mapping') for (const [key, entry] of value.entries) keywords.set(key, entry);
    incomplete ||= name === '**' && (value.kind !== 'mapping' || value.open);
  }
  // After an unpacked list of unknown length, no argument's position is known.
  const vague = (arg: Abstract): Abstract => (arg.kind === 'constant' ? unknown() : arg);
  return { args: plain.open ? plain.items.map(vague) : plain.items, keywords, incomplete };
}

function dictionary({ entries }: ExpressionOf<'dict'>, frame: Frame): Abstract {
  const made = mapping(
    entries.map(({ key, value }) => [key ? evaluate(key, frame) : unknown(), evaluate(value, frame)]),
  );
  for (const [key, value] of made.entries) addOwner(value, made, key);
  return made;
}

function comprehension({ element, key, clauses }: ExpressionOf<'comprehension'>, outer: Frame): Abstract {
  const frame: Frame = { ...outer, environment: new Environment(outer.environment.file, outer.environment) };
  const { journal } = frame.machine;
  const [keys, values] = [sequence('list', []), sequence('list', [])];
  const expand = ([clause, ...rest]: readonly Clause[]): void => {
    if (!clause) {
      if (key) journal.refill(keys, [...keys.items, evaluate(key, frame)]);
      journal.refill(values, [...values.items, evaluate(element, frame)]);
      return;
    }
    const site = { frame, span: clause.source.span };
    repeat(frame, itemsOf(evaluate(clause.source, frame), site), (value) => {
      assign(clause.target, value, frame, clause.source.span);
      const passes = clause.filters.map((filter) => truth(evaluate(filter, frame), site));
      if (passes.includes(undefined)) journal.refill(values, values.items, true);
      if (!passes.includes(false)) expand(rest);
      return undefined;
    });
  };
  expand(clauses);
  if (!key) return values;
  const made = mapping(values.items.map((value, i) => [keys.items[i] ?? unknown(), value]));
  made.open ||= values.open;
  return made;
}
