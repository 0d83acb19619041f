/** `def`, `lambda` and `class`, and the decorators that change how code is compiled. */
import { basesOf } from '../../../analyzer/python/classes';
import { field, nameOf, type Node } from '../../../analyzer/python/tree';
import type { Level } from '../assumptions';
import { isFrameworkName } from '../model/classes';
import { type Frame, ONLY_PARSED } from '../model/frame';
import {
  ANY_ARGUMENTS,
  type Arguments,
  type ClassValue,
  type FunctionValue,
  type Jit,
  literalOf,
  Scope,
  UNKNOWN,
  type Value,
} from '../model/values';
import { checkJitClass } from '../rules/classes';
import { invoke } from './functions';

const TRANSPARENT = /^(abc\.abstractmethod|functools\.wraps|typing\.(final|override))$/;

/** The syntax level that a `JitConfig` asks for. */
export function levelOf(config: Value | undefined): Level | undefined {
  const level = config?.kind === 'made' ? literalOf(config.args.keywords.get('jit_syntax_level')) : undefined;
  return level === 'STRICT' ? 'strict' : level === 'LAX' ? 'lax' : undefined;
}

/** Undefined if the options are not literal, so that the way of capture is not known. */
function jitOf(frame: Frame, { keywords, open }: Arguments): Jit | undefined {
  const given = keywords.get('capture_mode') ?? keywords.get('mode');
  const mode = given ? literalOf(given) : 'ast';
  const capture = mode === 'PIJit' ? 'bytecode' : mode === 'PSJit' ? 'ast' : mode;
  if (open || (capture !== 'ast' && capture !== 'bytecode' && capture !== 'trace')) return undefined;
  const whole = literalOf(keywords.get('fullgraph')) === true;
  return { capture, level: frame.release >= 206 ? (whole ? 'strict' : 'lax') : levelOf(keywords.get('jit_config')) };
}

/** Applies one of the decorators that the checks know, or returns undefined. */
export function decorate(frame: Frame, site: Node, name: string, options: Arguments, target: Value): Value | undefined {
  const is = (...names: string[]) => isFrameworkName({ kind: 'external', name }, ...names);
  const changed = (change: Partial<FunctionValue>) => (target.kind === 'function' ? { ...target, ...change } : UNKNOWN);
  if (is('jit', 'ms_function')) {
    const jit = jitOf(frame, options);
    if (!jit) return UNKNOWN;
    const result: Value = target.kind === 'function' ? changed({ jit }) : { kind: 'wrapped', inner: target, jit };
    if (result.kind === 'function') remember(frame, result);
    return result;
  }
  if (is('jit_class', 'ms_class') && target.kind === 'class') {
    checkJitClass(frame, site, target);
    target.jitClass = true;
    return target;
  }
  if (is('constexpr')) return changed({ role: 'constexpr' });
  if (is('lazy_inline', 'cell_attr_register')) return changed({ lazyInline: is('lazy_inline') });
  if (name === 'builtins.staticmethod') return changed({ role: 'staticmethod' });
  if (name === 'builtins.classmethod') return changed({ role: 'classmethod' });
  return TRANSPARENT.test(name) ? target : undefined;
}

/** Keeps a definition for the walk of what nothing calls. That walk takes the last form that a definition was given. */
function remember({ analysis, file, treatment }: Frame, value: FunctionValue | ClassValue): void {
  const isJit = value.kind === 'function' && value.jit;
  if (treatment || file !== analysis.root) return;
  if (isJit || !analysis.definitions.has(value.node)) analysis.definitions.set(value.node, value);
}

function withDecorators(frame: Frame, definition: Node, plain: Value): Value {
  const decorators = definition.parent?.children.filter(({ type }) => type === 'decorator') ?? [];
  return decorators.reduceRight((target, { children: [site] }) => {
    const decorator = site ? frame.evaluate(site) : UNKNOWN;
    const name = decorator.kind === 'external' ? decorator.name : decorator.kind === 'made' ? decorator.by : '';
    const options = decorator.kind === 'made' ? decorator.args : { ...ANY_ARGUMENTS, open: false };
    const result = decorate(frame, site ?? definition, name, options, target);
    if (result || target.kind !== 'class') return result ?? UNKNOWN;
    target.altered = true;
    return target;
  }, plain);
}

export function defineFunction(frame: Frame, node: Node): Value {
  if (frame.file.hasErrorIn(node)) return UNKNOWN;
  const defaults = new Map<string, Value>();
  for (const parameter of field(node, 'parameters')?.children ?? []) {
    const value = field(parameter, 'value');
    if (value) defaults.set(nameOf(parameter), frame.evaluate(value));
  }
  const plain: FunctionValue = { kind: 'function', node, scope: closureScope(frame), defaults };
  const value = withDecorators(frame, node, plain);
  if (node.type !== 'lambda') remember(frame, value.kind === 'function' ? value : plain);
  // The compiler parses a nested function whether or not it is called.
  if (frame.inGraph && value === plain) {
    frame.within(ONLY_PARSED, () => invoke(frame, node, plain, ANY_ARGUMENTS, frame.treatment));
  }
  return value;
}

/** Methods do not see the names of their class's body. */
const closureScope = ({ scope }: Frame): Scope => (scope.isClassBody && scope.parent) || scope;

export function defineClass(frame: Frame, node: Node): Value {
  const given = field(node, 'superclasses')?.children ?? [];
  const bases = basesOf(node).map((base) => frame.evaluate(base));
  const outer = frame.scope;
  const body = new Scope(frame.file, closureScope(frame));
  body.isClassBody = true;
  frame.scope = body;
  frame.walkBlock(field(node, 'body'));
  frame.scope = outer;
  const members = new Map<string, Value>();
  for (const [name, member] of body.variables) {
    members.set(name, member.kind === 'flawed' || member.kind === 'deferred' ? UNKNOWN : member);
  }
  const hasMetaclass = given.some(
    (base) => base.type === 'keyword_argument' && !/ABCMeta$/.test(frame.file.textOf(base)),
  );
  // Invalid text anywhere in the file may have cut methods off the class.
  const altered = hasMetaclass || frame.file.tree.errors.length > 0;
  const type: ClassValue = { kind: 'class', node, file: frame.file, members, bases, jitClass: false, altered };
  remember(frame, type);
  return withDecorators(frame, node, type);
}
