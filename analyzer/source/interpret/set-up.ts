/** Walks a script's module-level code and constructors, to learn which cells it builds and what they hold. */
import type { Dialect } from '../../run/dialect';
import type { PythonFile } from '../files/python-file';
import type { Sources } from '../files/sources';
import type { FunctionDefinition, Import } from '../python/ast';
import { instantiate } from './calls';
import { Environment } from './environment';
import { type Inventory, type Machine, newFrame, OutOfFuel, type Pipeline } from './frame';
import { Journal } from './journal';
import { lineage } from './members';
import { runBlock } from './statements';
import { type Abstract, constant, type Instance, unknown, type UserFunction } from './values';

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
    started: false,
  };
  private readonly modules = new Map<PythonFile, Environment>();

  constructor(
    private readonly script: PythonFile,
    private readonly sources: Sources,
    private readonly dialect: Dialect,
  ) {
    this.load(script);
  }

  /** A fresh interpreter that imports into this set-up. */
  machine(fuel: number): Machine {
    return { dialect: this.dialect, journal: new Journal(), fuel, import: (from, what) => this.import(from, what) };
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
      chain.kind === 'sequence' && !chain.open && chain.homes.every(({ owner }) => owner.kind === 'object');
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

  private import(from: Environment, { module, member, alias }: Import): Abstract {
    const name = member || alias ? module : module.replace(/\..*/, '');
    const imported = this.module(from.file, name);
    if (!member || member === '*') return imported;
    if (imported.kind === 'library') return { kind: 'library', path: `${name}.${member}` };
    return (imported.kind === 'module' && imported.member(member)) || unknown();
  }

  /** An installed package is found through a file of it that the stacks name. */
  private find(name: string, importer: PythonFile): ReturnType<Sources['module']> {
    const found = this.sources.module(name, importer, this.script);
    const [top] = name.split('.');
    for (const { localPath } of found || !top ? [] : this.sources.list()) {
      const depth = localPath?.split(/[\\/]/).reverse().indexOf(top ?? '') ?? -1;
      const file = depth > 0 && this.sources.open(localPath);
      if (file) return this.sources.module('.'.repeat(depth + 1) + name, file, this.script);
    }
    return found;
  }

  private module(importer: PythonFile, name: string): Abstract {
    const found = this.dialect.owns(name) ? undefined : this.find(name, importer);
    if (!found) return name.startsWith('.') ? unknown() : { kind: 'library', path: name };
    const resolving = new Set<string>();
    const member = (part: string): Abstract | undefined => {
      const inner = name.endsWith('.') ? name + part : `${name}.${part}`;
      const submodule = (): Abstract | undefined =>
        this.find(inner, importer) && this.module(importer, inner);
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
    return { kind: 'module', member };
  }

  private importDepth = 0;
}
