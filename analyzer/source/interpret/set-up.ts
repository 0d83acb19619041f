/** Walks a script's module-level code and constructors, to learn which cells it builds and what they hold. */
import { dirname, sep } from 'node:path';
import { ensure } from '../../common/collections';
import type { FunctionDefinition } from '../../python/ast';
import { type Import, joinModule } from '../../python/imports';
import type { Dialect } from '../../run/dialect';
import { entriesOf } from '../files/locate';
import type { PythonFile } from '../files/python-file';
import type { Sources } from '../files/sources';
import { callValue, instantiate } from './calls';
import { evaluate } from './expressions';
import { newFrame, OutOfFuel } from './frame';
import { Journal } from './journal';
import {
  type Abstract,
  Environment,
  type Instance,
  type Inventory,
  type Machine,
  type Pipeline,
  type UserFunction,
} from './model';
import { lineage } from './objects';
import { runBlock } from './statements';
import { constant, unknown } from './values';

const FUEL_PER_MODULE = 200_000;

export function withinFuel(action: () => unknown): boolean {
  try {
    action();
    return true;
  } catch (error) {
    if (error instanceof OutOfFuel) return false;
    throw error;
  }
}

/** A cell, and those that it calls if it is a chain. */
function cellsOf(cell: Abstract): Abstract[] {
  const cells = new Set([cell]);
  for (const one of cells) {
    const base = one.kind === 'instance' ? one.base : one;
    if (base?.kind === 'sequence') for (const item of base.items) cells.add(item);
  }
  return [...cells];
}

export class SetUp {
  private readonly inventory: Inventory = {
    instances: [],
    pipelines: [],
    functions: new Map(),
    calls: new Map(),
    transposed: new Set(),
    started: false,
  };
  private readonly modules = new Map<PythonFile, Environment>();
  private readonly found = new Map<string, ReturnType<Sources['module']>>();
  private importDepth = 0;

  constructor(
    private readonly script: PythonFile,
    private readonly sources: Sources,
    private readonly dialect: Dialect,
  ) {
    this.load(script);
  }

  /** A fresh interpreter that imports into this set-up. */
  machine(fuel: number): Machine {
    return {
      dialect: this.dialect,
      journal: new Journal(),
      fuel,
      trials: 0,
      evaluate,
      call: callValue,
      import: (from, what) => this.import(from, what),
    };
  }

  /** The function as the script could call it: once for each instance that has it as a method. */
  callables(definition: FunctionDefinition, file: PythonFile): UserFunction[] {
    this.load(file);
    return (this.inventory.functions.get(definition) ?? []).flatMap((callable) => {
      const owner = callable.closure.class;
      if (!owner || callable.definition.parameters[0]?.name !== 'self') return [callable];
      const instances = this.inventory.instances.filter((instance) => lineage(instance.class).includes(owner));
      return instances.map((self) => ({ ...callable, self }));
    });
  }

  /** The pipelines in which library code calls the function: as the loss, or as a cell of a chain that no cell holds. */
  pipelines(definition: FunctionDefinition, file: PythonFile): { pipeline: Pipeline; callable: UserFunction }[] {
    const callables = this.callables(definition, file);
    const isWhole = (chain: Abstract): boolean =>
      chain.kind === 'sequence' && !chain.open && chain.owners.every(({ owner }) => owner.kind === 'object');
    return this.inventory.pipelines.flatMap((pipeline) => {
      const { network, loss } = pipeline;
      const cells = loss ? [loss] : isWhole(network) ? cellsOf(network) : [];
      const callable = callables.find((one) => cells.includes(one.self ?? one));
      return callable ? [{ pipeline, callable }] : [];
    });
  }

  /** The object that every call in the script passes for a parameter, such as the model for a training step. */
  objectPassed(definition: FunctionDefinition, name: string, position: number): Abstract | undefined {
    const calls = this.inventory.calls.get(definition) ?? [];
    const [only, other] = new Set(calls.map(({ args, keywords }) => args[position] ?? keywords.get(name)));
    if (only?.kind === 'object' && this.dialect.role(only.path) === 'tensor') return undefined;
    const isObject = only && ['instance', 'function', 'object'].includes(only.kind);
    return (isObject || (only?.kind === 'sequence' && only.chain)) && !other ? only : undefined;
  }

  /** Whether the files of an argument may hold its elements in another order. Graphstep's recordings pass copies. */
  passesTransposed(position: number): boolean {
    return this.inventory.transposed.has(position) && this.sources.copies.kept(this.script.path) === this.script.path;
  }

  /** The function with nothing assumed of how its class was constructed, or of what encloses it. */
  generic(definition: FunctionDefinition, file: PythonFile): UserFunction {
    const globals = this.load(file);
    const made = this.inventory.functions.get(definition)?.[0];
    const callable = made ?? { kind: 'function', definition, closure: globals, defaults: new Map() };
    const owner = callable.closure.class;
    if (definition.parameters[0]?.name !== 'self') return callable;
    let self: Instance | undefined;
    const site = { frame: newFrame(this.machine(FUEL_PER_MODULE), globals), span: definition.span };
    if (owner) withinFuel(() => (self = instantiate(owner, { args: [], keywords: new Map(), incomplete: true }, site)));
    if (self) self.isDiscovered = true;
    return { ...callable, self: self ?? unknown() };
  }

  private load(file: PythonFile): Environment {
    const loaded = this.modules.get(file);
    if (loaded) return loaded;
    const environment = new Environment(file);
    this.modules.set(file, environment);
    environment.variables.set('__name__', constant(file === this.script ? '__main__' : file.path));
    const machine = { ...this.machine(FUEL_PER_MODULE), inventory: this.inventory };
    // What was built before the fuel ran out is still true.
    withinFuel(() => runBlock(file.syntax.body, newFrame(machine, environment)));
    return environment;
  }

  private import(from: Environment, { module, member }: Import): Abstract {
    const imported = this.module(from.file, module);
    if (!member) return imported;
    if (imported.kind === 'library') return { kind: 'library', path: joinModule(module, member) };
    return (imported.kind === 'module' && imported.member(member)) || unknown();
  }

  private find(name: string, importer: PythonFile): ReturnType<Sources['module']> {
    return ensure(this.found, `${dirname(importer.path)} ${name}`, () => this.search(name, importer));
  }

  /** An installed package is followed only if the stacks name a file of it, and is found through that. */
  private search(name: string, importer: PythonFile): ReturnType<Sources['module']> {
    const [top = ''] = name.split('.');
    const depthIn = (path = ''): number => path.split(sep).reverse().indexOf(top);
    const named = top ? this.sources.list().find(({ localPath }) => depthIn(localPath) > 0)?.localPath : undefined;
    const found = this.sources.module(name, importer, this.script);
    const file = !found && this.sources.open(named);
    if (file) return this.sources.module('.'.repeat(depthIn(named) + 1) + name, file, this.script);
    const path = top && !named ? found?.file?.path : undefined;
    const root =
      path &&
      (depthIn(path) > 0
        ? path
            .split(sep)
            .slice(0, -1 - depthIn(path))
            .join(sep)
        : dirname(path));
    return root && entriesOf(root).some((entry) => entry.name.endsWith('.dist-info')) ? undefined : found;
  }

  private module(importer: PythonFile, name: string): Abstract {
    const found = this.dialect.owns(name) ? undefined : this.find(name, importer);
    if (!found) return name.startsWith('.') ? unknown() : { kind: 'library', path: name };
    const resolving = new Set<string>();
    const member = (part: string): Abstract | undefined => {
      const inner = joinModule(name, part);
      const submodule = (): Abstract | undefined => this.find(inner, importer) && this.module(importer, inner);
      // Packages import from themselves and from each other in circles.
      if (resolving.has(part) || this.importDepth > 20) return submodule();
      resolving.add(part);
      this.importDepth++;
      try {
        return (found.file && this.load(found.file).lookup(part)) ?? submodule();
      } finally {
        this.importDepth--;
        resolving.delete(part);
      }
    };
    const { file } = found;
    return { kind: 'module', member, variables: file && (() => this.load(file).variables) };
  }
}
