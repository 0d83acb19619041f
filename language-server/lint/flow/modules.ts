/** Looks names up, through scopes and imports. */
import { type Module, submodule } from '../../../analyzer/python/modules';
import type { SourceFile } from '../../../analyzer/python/source-file';
import { type Analysis, Frame, UNREACHED } from '../model/frame';
import { type Binding, Scope, UNKNOWN, type Value } from '../model/values';

const MOST_REEXPORTS = 12;
const REBOUND = /^[ \t]+global[ \t]+(.+)/gm;

/** Starts a module's frame. Names that functions rebind are noted, since their first value says nothing. */
export function moduleFrame(analysis: Analysis, file: SourceFile): Frame {
  const scope = new Scope(file);
  for (const [, list] of file.text.matchAll(REBOUND))
    list?.match(/[^\s,;#]+/g)?.forEach((name) => scope.outerNames.add(name));
  analysis.modules.set(file, scope);
  return new Frame(analysis, scope);
}

function moduleScope(analysis: Analysis, module: Module): Scope | undefined {
  const file = analysis.workspace.sourceOf(module);
  if (file && !analysis.modules.has(file)) {
    const frame = moduleFrame(analysis, file);
    // Its statements are checked when it is the root.
    frame.reach = UNREACHED;
    frame.walkBlock(file.tree.root);
  }
  return file && analysis.modules.get(file);
}

function imported(analysis: Analysis, scope: Scope, module: string, member?: string, depth = 0): Value | undefined {
  const location = analysis.workspace.locate(module, scope.file.path);
  if (analysis.assumptions.ignoredModules.includes(module.replace(/\..*/, ''))) return UNKNOWN;
  if ('external' in location) {
    return { kind: 'external', name: member ? `${location.external}.${member}` : location.external };
  }
  return member ? moduleMember(analysis, location, member, depth + 1) : { kind: 'module', module: location };
}

export function resolve(analysis: Analysis, scope: Scope, binding: Binding, depth = 0): Value {
  if (binding.kind === 'flawed') return UNKNOWN;
  if (binding.kind !== 'deferred') return binding;
  return imported(analysis, scope, binding.module, binding.member, depth) ?? UNKNOWN;
}

/** A name that a star import brings in. Only the project's modules can be asked what they hold. */
export function starredName(analysis: Analysis, importer: Scope, module: string, name: string): Binding | undefined {
  const location = analysis.workspace.locate(module, importer.file.path);
  const source = 'external' in location || name.startsWith('_') ? undefined : moduleScope(analysis, location);
  const binding = source?.variables.get(name);
  return source && (binding ? resolve(analysis, source, binding, 1) : source.starred(name));
}

export function moduleMember(analysis: Analysis, module: Module, name: string, depth = 0): Value | undefined {
  const scope = depth < MOST_REEXPORTS ? moduleScope(analysis, module) : undefined;
  const binding = scope?.variables.get(name);
  if (scope && binding) return scope.outerNames.has(name) ? UNKNOWN : resolve(analysis, scope, binding, depth);
  const inner = submodule(module, name, analysis.workspace);
  if (inner) return { kind: 'module', module: inner };
  const starred = scope?.starred(name);
  return scope && starred && resolve(analysis, scope, starred);
}
