/** What the checks know of the functions and classes outside the project. */
import type { Node } from '../../../analyzer/python/tree';
import { instanceMember } from '../model/classes';
import type { Frame, Wish } from '../model/frame';
import {
  allArguments,
  ANY_ARGUMENTS,
  argument,
  type Arguments,
  frameworkName,
  isVariable,
  literalOf,
  type Sequence,
  UNKNOWN,
  type Value,
  type ValueOf,
} from '../model/values';
import { checkParameterNames } from '../rules/classes';
import { checkExternalCall } from '../rules/library';
import { checkExportInputs } from '../rules/outside';
import { decorate } from './definitions';
import { invoke } from './functions';
import { makeTensor, operatorResult } from './tensors';

/** Cells of the framework that call the cells they are given. */
const WRAPPER = /^(WithLossCell|WithEvalCell|TrainOneStep\w*Cell|ForwardValueAndGrad|TimeDistributed)$/;

export function sequence(frame: Frame, type: Sequence['type'], items: Value[], exact: boolean): Sequence {
  return { kind: 'sequence', type, items, exact, madeInGraph: frame.treatment !== undefined };
}

function collected(frame: Frame, type: Sequence['type'], { positional, open }: Arguments): Value {
  const [first] = positional;
  if (first?.kind === 'sequence' && positional.length === 1 && first.type !== 'SequentialCell') {
    return sequence(frame, type, [...first.items], first.exact && first.type !== 'dict');
  }
  return sequence(frame, type, type === 'SequentialCell' ? [...positional] : [], positional.length === 0 && !open);
}

function callBuiltin(frame: Frame, site: Node, name: string, args: Arguments): Value | undefined {
  const [first = UNKNOWN] = args.positional;
  switch (name) {
    case 'super': {
      const { self, owner } = frame.call?.callee ?? {};
      const after = first.kind === 'class' ? first : owner;
      return self?.kind === 'instance' && after ? { kind: 'super', self, after } : UNKNOWN;
    }
    case 'list':
    case 'tuple':
      return collected(frame, name, args);
    case 'setattr':
    case 'vars':
      if (first.kind === 'instance') first.of.altered = true;
      return undefined;
    case 'len':
      return { kind: 'scalar', type: 'int' };
    case 'abs':
      return first.kind === 'tensor' ? { ...first, parameter: undefined } : UNKNOWN;
    case 'map':
    case 'filter':
      if (frame.inGraph) frame.callValue(site, first, ANY_ARGUMENTS);
      return UNKNOWN;
    default:
      return undefined;
  }
}

/** Walks what a dataset calls for each row. */
export function walkLoader(frame: Frame, site: Node, source: Value): void {
  if (source.kind === 'sequence') source.items.forEach((item) => walkLoader(frame, site, item));
  const names = ['__getitem__', '__next__', '__call__'];
  for (const callee of source.kind === 'instance' ? names.map((name) => instanceMember(source, name)) : [source]) {
    if (callee?.kind !== 'function') continue;
    invoke(frame, site, callee, ANY_ARGUMENTS, { capture: 'loader', level: 'lax', cause: 'data loading' });
  }
}

function gradientPositions(args: Arguments): number[] {
  const given = argument(args, 1, 'grad_position');
  const positions = given?.kind === 'sequence' ? given.items.map(literalOf) : [];
  return positions.filter((position) => typeof position === 'number');
}

function callFramework(frame: Frame, site: Node, name: string, args: Arguments): Value | undefined {
  const first = args.positional[0] ?? args.keywords.get('fn') ?? UNKNOWN;
  switch (name) {
    case 'Tensor':
    case 'tensor':
      return makeTensor(args);
    case 'Parameter': {
      const given = literalOf(argument(args, 1, 'name'));
      return { kind: 'tensor', variable: true, parameter: { name: typeof given === 'string' ? given : undefined } };
    }
    case 'ParameterTuple':
      checkParameterNames(frame, site, first);
      return UNKNOWN;
    case 'CellList':
    case 'SequentialCell':
      return collected(frame, name, args);
    case 'mutable':
      return first.kind === 'scalar' || first.kind === 'tensor' ? { ...first, variable: true } : UNKNOWN;
    case 'grad':
    case 'value_and_grad':
      return { kind: 'wrapped', inner: first, gradientOf: gradientPositions(args) };
    case 'vmap':
    case 'partial':
      return { kind: 'wrapped', inner: first };
    case 'export':
      checkExportInputs(frame, site, args);
      if (literalOf(args.keywords.get('file_format')) === 'MINDIR') {
        frame.callValue(site, first, { ...ANY_ARGUMENTS, positional: args.positional.slice(1) }, { cause: 'export' });
      }
      return UNKNOWN;
    case 'GeneratorDataset':
      walkLoader(frame, site, argument(args, 0, 'source') ?? UNKNOWN);
      return undefined;
    default:
      return undefined;
  }
}

export function callExternal(frame: Frame, site: Node, name: string, args: Arguments): Value {
  checkExternalCall(frame, site, name, args);
  const target = args.positional[0] ?? args.keywords.get('fn');
  const short = frameworkName(name);
  if (name === 'functools.partial') return { kind: 'wrapped', inner: target ?? UNKNOWN };
  const known =
    (name !== 'functools.wraps' && target && decorate(frame, site, name, args, target)) ||
    (short && (callFramework(frame, site, short, args) ?? operatorResult(name, args))) ||
    (name.startsWith('builtins.') && callBuiltin(frame, site, name.slice('builtins.'.length), args));
  if (known) return known;
  const isInterpreted = frame.inGraph && /^(numpy|scipy)\./.test(name) && allArguments(args).some(isVariable);
  return isInterpreted ? { kind: 'unknown', extractedBy: name } : { kind: 'made', by: name, args };
}

/** Calls what an external call gave: a decorator with its options, an operator, or a cell of the framework. */
export function callMade(frame: Frame, site: Node, callee: ValueOf<'made'>, args: Arguments, wish: Wish): Value {
  const [first] = args.positional;
  const short = frameworkName(callee.by) ?? '';
  const decorated = first && decorate(frame, site, callee.by, callee.args, first);
  if (decorated) return decorated;
  if (short === 'GradOperation' && first) return { kind: 'wrapped', inner: first };
  if (short === 'Partial' && first) return { kind: 'wrapped', inner: first };
  if (frame.inGraph && /^(HyperMap|Map)$/.test(short)) {
    frame.callValue(site, callee.args.positional[0] ?? first ?? UNKNOWN, ANY_ARGUMENTS);
  }
  if (WRAPPER.test(short)) {
    for (const inner of allArguments(callee.args)) {
      if (inner.kind === 'instance' || inner.kind === 'made') frame.callValue(site, inner, ANY_ARGUMENTS, wish);
    }
  }
  return (short && operatorResult(callee.by, args)) || UNKNOWN;
}
