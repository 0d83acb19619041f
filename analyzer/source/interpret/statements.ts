/** Runs statements in source order. */
import { once } from '../../common/collections';
import type { Expression, Statement, StatementOf } from '../../python/ast';
import type { Import } from '../../python/imports';
import { assign, replaceEverywhere } from './assignment';
import { type Branch, chooseBranch, type Exit, repeat, repeatWhileBorneOut, spend } from './branches';
import { defineFunction, evaluate } from './expressions';
import { call } from './frame';
import { itemsOf } from './items';
import { type Abstract, Environment, type Frame, type UserClass } from './model';
import { binary, truth } from './operators';
import { registerOverload } from './overloads';
import { lastName, libraryObject, NONE, positional, unknown } from './values';

/** Set-up loops longer than this are training loops, which build nothing. */
const LONGEST_SET_UP_LOOP = 500;

export function runBlock(statements: readonly Statement[], frame: Frame): Exit | undefined {
  for (const statement of statements) {
    spend(frame);
    const exit = run(statement, frame);
    if (exit) return exit;
  }
  return undefined;
}

function observed<T>(statement: Statement, frame: Frame, action: () => T): T {
  frame.machine.observer?.begin(frame, statement);
  const result = action();
  frame.machine.observer?.end(frame);
  return result;
}

/** The value of an expression, unless its line is not the one that ran. */
function valueIn(statement: Statement, expression: Expression, frame: Frame): Abstract {
  const { tracer } = frame.machine;
  const doubt = frame.environment.file.doubt(statement.span);
  if (!doubt || (doubt.presumed && !tracer)) return evaluate(expression, frame);
  const inputs = [...frame.environment.variables.values()];
  return tracer?.derived(inputs, doubt.reason, { frame, span: statement.span }) ?? unknown();
}

function run(statement: Statement, frame: Frame): Exit | undefined {
  const { observer } = frame.machine;
  switch (statement.kind) {
    case 'if':
      return branch(statement, frame);
    case 'for':
      return forLoop(statement, frame);
    case 'while':
      return whileLoop(statement, frame);
    case 'block':
      observed(statement, frame, () => statement.targets.forEach((target) => assign(target, unknown(), frame)));
      return runBlock(statement.body, frame);
    case 'return': {
      observer?.begin(frame, statement);
      const value = statement.value ? valueIn(statement, statement.value, frame) : NONE;
      observer?.end(frame, value);
      return { kind: 'return', value };
    }
    case 'break':
    case 'continue':
    case 'raise':
      return observed(statement, frame, () => ({ kind: statement.kind }));
    case 'outer':
      for (const name of statement.names) frame.environment.outerNames.add(name);
      return undefined;
    default:
      observed(statement, frame, () => perform(statement, frame));
      return undefined;
  }
}

function perform(statement: Statement, frame: Frame): void {
  const { machine, environment } = frame;
  const define = (name: string, value: Abstract | undefined): void =>
    machine.journal.set(environment.variables, name, value);
  switch (statement.kind) {
    case 'expression':
      valueIn(statement, statement.value, frame);
      break;
    case 'assign': {
      const value = valueIn(statement, statement.value, frame);
      for (const target of statement.targets) assign(target, value, frame, statement.value.span);
      break;
    }
    case 'augment':
      augment(statement, frame);
      break;
    case 'function':
      define(statement.definition.name, decorated(statement, frame));
      break;
    case 'class':
      define(statement.name, decoratedClass(statement, frame));
      break;
    case 'import':
      for (const what of statement.imports) importInto(frame, what);
      break;
    case 'delete':
      for (const target of statement.targets) {
        if (target.kind === 'name') define(target.name, undefined);
        else assign(target, unknown(), frame);
      }
      break;
    default:
  }
}

function augment(statement: StatementOf<'augment'>, frame: Frame): void {
  const { journal, tracer } = frame.machine;
  const [old, operand] = [valueIn(statement, statement.target, frame), valueIn(statement, statement.value, frame)];
  const value = binary(statement.operator, old, operand, { frame, span: statement.span });
  if (old.kind === 'sequence' && old.type === 'list' && value.kind === 'sequence') {
    journal.refill(old, value.items, value.open);
    return;
  }
  assign(statement.target, value, frame, statement.target.kind === 'subscript' ? statement.span : undefined);
  const alias = tracer?.overwritten(old, value);
  if (alias) replaceEverywhere(frame, old, alias);
}

/** A module is walked only once one of its names is used, unless the statement does not name them. */
function importInto({ machine, environment }: Frame, what: Import): void {
  const load = once(() => machine.import(environment, what));
  if (what.name !== '*') return machine.journal.set(environment.variables, what.name, { kind: 'import', load });
  const module = load();
  if (module.kind === 'module') environment.wildcards.push(module.member);
}

function decorated({ definition, decorators }: StatementOf<'function'>, frame: Frame): Abstract {
  return decorators.reduceRight(
    (value: Abstract, expression) => {
      registerOverload(expression, value, frame);
      const decorator = evaluate(expression, frame);
      if (decorator.kind === 'function') return call(decorator, positional(value), { frame, span: expression.span });
      if (value.kind !== 'function' || !('path' in decorator)) return value;
      const name = lastName(decorator.path);
      if (name === 'staticmethod' || name === 'classmethod' || name === 'property') return { ...value, binding: name };
      const role = frame.machine.dialect.role(decorator.path);
      if (role === 'own-gradient') return libraryObject(decorator.path, positional(value));
      return role === 'compile' ? { ...value, compiled: true } : value;
    },
    defineFunction(definition, frame),
  );
}

/** The user's decorators run for their effects, such as filling a registry. One that we cannot follow leaves the class. */
function decoratedClass(statement: StatementOf<'class'>, frame: Frame): Abstract {
  return statement.decorators.reduceRight(
    (made: Abstract, expression) => {
      const decorator = evaluate(expression, frame);
      if (decorator.kind !== 'function') return made;
      const result = call(decorator, positional(made), { frame, span: expression.span });
      return result.kind === 'class' ? result : made;
    },
    defineClass(statement, frame),
  );
}

function defineClass({ name, bases, body }: StatementOf<'class'>, frame: Frame): UserClass {
  const environment = new Environment(frame.environment.file, frame.environment);
  const made: UserClass = {
    kind: 'class',
    name,
    bases: bases.map((base) => evaluate(base, frame)),
    attributes: environment.variables,
  };
  environment.class = made;
  environment.isClassBody = true;
  runBlock(body, { ...frame, environment });
  return made;
}

const test = (statement: StatementOf<'if' | 'while'>, frame: Frame): boolean | undefined =>
  observed(statement, frame, () =>
    truth(valueIn(statement, statement.test, frame), { frame, span: statement.test.span }),
  );

function branch(statement: StatementOf<'if'>, frame: Frame): Exit | undefined {
  const holds = test(statement, frame);
  if (holds !== undefined) return runBlock(holds ? statement.body : statement.otherwise, frame);
  const exits = new Map<Branch, Exit | undefined>();
  const side = (statements: readonly Statement[]): Branch => {
    const self: Branch = {
      statements,
      run: () => {
        const exit = runBlock(statements, frame);
        exits.set(self, exit);
        return exit?.kind === 'return' ? exit.value : NONE;
      },
      raised: () => exits.get(self)?.kind === 'raise',
    };
    return self;
  };
  const { value, taken, foundNodes } = chooseBranch(frame, side(statement.body), side(statement.otherwise));
  if (taken) return exits.get(taken);
  const [first, second] = exits.values();
  if (first?.kind === second?.kind) return first?.kind === 'return' ? { kind: 'return', value } : first;
  // The lines that follow could take the nodes of the side that left.
  if (foundNodes) frame.machine.observer?.loseTrack(frame);
  for (const exit of [first, second]) {
    if (exit) frame.machine.journal.push(frame.earlyReturns, exit.kind === 'return' ? exit.value : unknown());
  }
  return undefined;
}

const afterLoop = (exit: Exit | undefined): Exit | undefined => (exit?.kind === 'break' ? undefined : exit);

function forLoop(statement: StatementOf<'for'>, frame: Frame): Exit | undefined {
  const { observer, tracer } = frame.machine;
  const { source, target, body } = statement;
  observer?.begin(frame, statement);
  const all = itemsOf(valueIn(statement, source, frame), { frame, span: source.span });
  const items = !tracer && all.items.length > LONGEST_SET_UP_LOOP ? { ...all, items: [unknown()], open: true } : all;
  // The header runs before each turn, and once more to find that there are no more.
  const exit = repeat(frame, items, (value) => {
    assign(target, value, frame, source.span);
    observer?.end(frame);
    const left = runBlock(body, frame);
    if (!left || left.kind === 'continue') observer?.begin(frame, statement);
    return left;
  });
  if (!exit) observer?.end(frame);
  return afterLoop(exit);
}

function whileLoop(statement: StatementOf<'while'>, frame: Frame): Exit | undefined {
  for (let turns = 0; ; turns++) {
    const holds = !frame.machine.tracer && turns > LONGEST_SET_UP_LOOP ? undefined : test(statement, frame);
    if (holds === false) return undefined;
    if (holds === undefined) break;
    const exit = runBlock(statement.body, frame);
    if (exit && exit.kind !== 'continue') return afterLoop(exit);
  }
  const turn = (): Exit | undefined => {
    const exit = runBlock(statement.body, frame);
    if (exit && exit.kind !== 'continue') return exit;
    return test(statement, frame) === false ? { kind: 'break' } : undefined;
  };
  return afterLoop(repeatWhileBorneOut(frame, [turn]));
}
