/** Turns an assignment into an edit of one value of the graph. */
import fs from 'node:fs';
import path from 'node:path';
import { UserError } from '../common/errors';
import type { Wire } from '../source/match/flow';
import { originOf, type Origin } from '../source/port-value';
import { missing, tensorValue, type Scope, type Shape, type Value } from '../tensor';
import { withNames } from '../tensor/expression/evaluate';
import { RELATIVES } from '../tensor/expression/functions';
import type { Node } from '../tensor/expression/syntax';
import { Formula } from './formula';
import { Refusal, type Runner } from './runner';
import type { StepFlow } from './step-flow';
import { calleeName, loopNames, mapParts, placeholder, valueOf } from './syntax';
import { isDense } from './tensors';
import { variableName } from './terms';

/** A value of the graph, in the shape that Python saw. */
export interface Variable {
  readonly name: string;
  readonly wire: Wire;
  readonly shape: Shape;
}

export interface Edit {
  /** The first is the value that is set. The others come before it in the graph. */
  readonly variables: readonly [Variable, ...Variable[]];
  readonly formula: Formula;
  /** The graph's values that the formula takes as they were when it was typed, since they come later. */
  readonly frozen: readonly string[];
  /** The other variables in the scope that hold the very same tensor. */
  readonly aliases: readonly string[];
}

export interface Target {
  readonly origin: Origin;
  readonly name: string;
  readonly shape: Shape;
  /** The subscripts that pick some of its elements, applied to variable 0. */
  readonly part?: Node;
}

/** The graph value at the root of `h`, `h[0, :2]` or `grad(w)[1][2]`. */
export async function findTarget(node: Node, scope: Scope, name = node.text): Promise<Target> {
  const value = await valueOf(node, scope);
  const origin = originOf(value);
  const reading = value.kind === 'tensor' ? value.read() : undefined;
  if (origin && isDense(reading)) return { origin, name, shape: reading.shape };
  if (origin) throw new UserError(`${name} cannot be set: only its statistics were dumped.`);
  if (node.type !== 'subscript') {
    throw new UserError(`${name} cannot be set: it is not a tensor of the compiled graph.`);
  }
  const whole = await findTarget(node.target, scope, name === node.text ? undefined : name);
  return { ...whole, part: { ...node, target: whole.part ?? placeholder(variableName(0), node.target) } };
}

export interface EditContext {
  readonly flow: StepFlow;
  readonly runner: Runner;
  readonly scope: Scope;
  /** Where to look for a file with a relative path, in order. */
  readonly folders: readonly string[];
}

async function load(node: Node, { runner, folders }: EditContext): Promise<Value> {
  const [argument, ...rest] = node.type === 'call' ? node.args : [];
  const name = argument?.value.type === 'constant' ? argument.value.value.value : undefined;
  if (typeof name !== 'string' || rest.length > 0) throw new UserError('Give load() one file name, in quotes.');
  const places = [...new Set(folders.map((folder) => path.resolve(folder, name)))];
  const file = places.find((place) => fs.statSync(place, { throwIfNoEntry: false })?.isFile());
  if (!file) throw new UserError(`There is no file ${places.join(' or ')}.`);
  try {
    return tensorValue(await runner.ask('load', { file }));
  } catch (error) {
    throw error instanceof Refusal ? new UserError(`Cannot load ${file}: ${error.message}.`) : error;
  }
}

/** What a name, an attribute or a subscript stands for, if it is a value by itself. `np` and `x.shape[9]` are not. */
async function lookUp(node: Node, scope: Scope): Promise<Value | undefined> {
  const isPath = ['name', 'attribute', 'subscript'].includes(node.type) || RELATIVES.has(calleeName(node) ?? '');
  if (!isPath) return undefined;
  return valueOf(node, scope).catch((error: unknown) => {
    if (error instanceof UserError) return undefined;
    throw error;
  });
}

export async function makeEdit(target: Target, value: Node, context: EditContext): Promise<Edit> {
  const { flow, scope } = context;
  const wireOf = ({ run, port }: Origin): Wire | undefined => {
    const { number, rank } = run.call.step;
    const wire = number === flow.step.number && rank.id === flow.step.rank.id ? flow.wireOf(run, port) : undefined;
    return wire && flow.anchorOf(wire);
  };
  const set: Variable = { name: target.name, wire: wireOf(target.origin)!, shape: target.shape };
  const variables: [Variable, ...Variable[]] = [set];
  const frozen: string[] = [];
  const files = new Map<string, Value>();

  async function bind(node: Node, outer = scope): Promise<Node> {
    const visible = withNames(outer, new Map(loopNames(node).map((name) => [name, missing('a loop sets it')])));
    if (calleeName(node) === 'load') {
      files.set(node.text, await load(node, context));
      return placeholder(node.text, node);
    }
    const found = await lookUp(node, visible);
    const origin = found && originOf(found);
    const reading = found?.kind === 'tensor' ? found.read() : undefined;
    if (!origin || !isDense(reading))
      return RELATIVES.has(calleeName(node) ?? '') ? node : mapParts(node, (part) => bind(part, visible));
    const wire = wireOf(origin);
    if (!wire) return node;
    if (flow.orderOf(wire.op) > flow.orderOf(set.wire.op)) {
      frozen.push(node.text);
      return node;
    }
    const { shape } = reading;
    const index = variables.findIndex((known) => known.wire === wire && String(known.shape) === String(shape));
    return placeholder(variableName(index < 0 ? variables.push({ name: node.text, wire, shape }) - 1 : index), node);
  }

  const [bound, part] = [await bind(value), target.part && (await bind(target.part))];
  const holders = scope.names().filter((name) => {
    const origin = originOf(scope.lookup(name) ?? missing(''));
    return origin && wireOf(origin) === set.wire && name !== 'result';
  });
  const aliases = holders.includes(set.name) ? holders.filter((name) => name !== set.name) : [];
  return { variables, frozen, aliases, formula: new Formula(bound, part, withNames(scope, files)) };
}
