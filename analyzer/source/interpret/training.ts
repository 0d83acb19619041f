/** The framework's part in a hand-written training step: lists of weights, and differentiated functions. */
import type { Dialect, TrainingNames } from '../../run/dialect';
import { call, roleArguments } from './frame';
import type { Abstract, Arguments, Instance, LibraryObject, Machine, Mapping, Site, WeightList } from './model';
import {
  constant,
  isNone,
  lastName,
  leaves,
  libraryObject,
  NONE,
  numberOf,
  positional,
  sequence,
  unknown,
  weightList,
  weightsIn,
} from './values';

/** The cells whose lists a group was picked from. Nothing for an item that came from elsewhere. */
function cellsBehind(group: Abstract | undefined): (readonly Abstract[] | undefined)[] {
  if (group?.kind !== 'sequence') return [weightsIn(group)?.cells];
  const listOf = (item: Abstract): Abstract | undefined =>
    item.kind === 'unknown' ? item.owners[0]?.owner : undefined;
  return group.items.map((item) => weightsIn(listOf(item))?.cells);
}

function groupedWeights(
  groups: readonly Mapping[],
  { keyword, orderKey }: TrainingNames['optimized'],
): WeightList | undefined {
  const ordering = groups.find(({ entries }) => entries.has(orderKey));
  if (ordering) return weightsIn(ordering.entries.get(orderKey));
  const cells = groups.flatMap(({ entries }) => cellsBehind(entries.get(keyword)));
  return cells.every((some) => some !== undefined) ? { cells: cells.flat(), groups: groups.length } : undefined;
}

/** Absent unless the object is an optimizer, and the source shows which weights it was given. */
export function optimizedWeights({ args, keywords }: LibraryObject, { dialect }: Machine): Abstract | undefined {
  const names = dialect.training?.optimized;
  const given = names && (args[0] ?? keywords.get(names.keyword));
  const items = given?.kind === 'sequence' && !given.open ? given.items : [];
  const isGrouped = names && items.length > 0 && items.every((item) => item.kind === 'mapping');
  const list = isGrouped ? groupedWeights(items, names) : weightsIn(given);
  if (list) return weightList({ ...list, isOptimized: true });
  const isWeight = (item: Abstract): boolean => item.kind === 'object' && dialect.role(item.path) === 'weight';
  return items.length > 0 && items.every(isWeight) ? sequence('tuple', items) : undefined;
}

export function keepCalls(cell: Abstract | undefined, isOn = true): void {
  if (cell?.kind === 'instance' || cell?.kind === 'object') cell.lastCall = isOn ? new Map() : undefined;
}

/** Notes a call of a cell that keeps its last one. */
export function noteCall(
  { lastCall }: Instance | LibraryObject,
  given: Arguments,
  result: Abstract,
  site: Site,
): Abstract {
  const { journal, tracer } = site.frame.machine;
  if (lastCall && tracer && given.keywords.size === 0) {
    journal.set(lastCall, 'args', sequence('tuple', given.args));
    journal.set(lastCall, 'result', result);
  }
  return result;
}

/** Gives a training wrapper the attributes that its subclasses use. */
export function equipWrapper(wrapper: LibraryObject, machine: Machine): void {
  const { training } = machine.dialect;
  if (!training) return;
  const [network, optimizer] = machine.dialect.keptArguments(wrapper.path).map((name) => wrapper.attributes.get(name));
  keepCalls(network);
  const weights = optimizer?.kind === 'object' && optimizedWeights(optimizer, machine);
  if (weights) wrapper.attributes.set(training.wrapperWeights, weights);
  for (const { attribute, path, flags } of training.wrapperObjects) {
    const keywords = new Map(flags.map((flag) => [flag, constant(true)]));
    wrapper.attributes.set(attribute, libraryObject(path, { args: [], keywords }));
  }
}

/** The cell or function that a call of the framework takes first. */
export const wrapped = ({ args, keywords }: Arguments, { wrappedKeywords = [] }: Dialect): Abstract | undefined =>
  args[0] ?? wrappedKeywords.map((name) => keywords.get(name)).find(Boolean);

/** Absent unless the call joins a network with a loss. */
export function lossIn(path: string, { args, keywords }: Arguments, dialect: Dialect): Abstract | undefined {
  const { training } = dialect;
  const position = dialect.owns(path) ? training?.lossPositions.get(lastName(path)) : undefined;
  return training && position !== undefined ? (args[position] ?? keywords.get(training.lossKeyword)) : undefined;
}

/** Notes a network and a loss that the script hands to the framework together. */
export function notePipeline(path: string, given: Arguments, { dialect, inventory }: Machine): void {
  const [network, loss] = [wrapped(given, dialect), lossIn(path, given, dialect)];
  if (network && loss) inventory?.pipelines.push({ network, loss });
}

/** The gradients come in the structure of what they are taken with respect to. */
export function gradientsOf(given: Arguments, site: Site): Abstract {
  const [result = NONE, sources] = [given.args[0], roleArguments(given, site)('sources', 1)];
  const one = (source: Abstract | undefined): Abstract =>
    site.frame.machine.tracer?.gradients(source, result) ?? unknown();
  return sources?.kind === 'sequence' ? sequence('list', sources.items.map(one), sources.open) : one(sources);
}

/** Whether a setting is on. One that the source does not give may be. */
const mayBeOn = (setting: Abstract | undefined): boolean => setting !== undefined && numberOf(setting) !== 0;

/** Python does not run a cell again to differentiate the call that it has kept. */
function forward(cell: Abstract, given: Arguments, hasSeed: boolean, site: Site): Abstract {
  const args = hasSeed && given.keywords.size === 0 && !given.incomplete ? given.args.slice(0, -1) : given.args;
  const lastCall = cell.kind === 'instance' || cell.kind === 'object' ? cell.lastCall : undefined;
  const [kept, result] = [lastCall?.get('args'), lastCall?.get('result')];
  const [before, now] = [kept ? leaves(kept) : [], args.flatMap(leaves)];
  const isKept = result && before.length === now.length && before.every((arg, i) => arg === now[i]);
  const value = isKept ? result : call(cell, args === given.args ? given : positional(...args), site);
  if (lastCall) site.frame.machine.journal.set(lastCall, 'result', undefined);
  return value;
}

/** Calls a differentiated function. */
export function differentiate(object: LibraryObject, withValue: boolean, given: Arguments, site: Site): Abstract {
  const option = roleArguments(object, site);
  const inner = wrapped(object, site.frame.machine.dialect) ?? unknown();
  const value = forward(inner, given, numberOf(option('takesSeed')) === 1, site);
  const { tracer } = site.frame.machine;
  const ofInput = (input: Abstract | undefined): Abstract => tracer?.gradients(input, value) ?? unknown();
  const ofWeights = (weights: Abstract): Abstract => tracer?.weightGradients(weights, value) ?? unknown();
  const taken = (): Abstract => {
    if (mayBeOn(option('byAllInputs')) || mayBeOn(option('withIds', 4))) return ofWeights(unknown());
    if (mayBeOn(option('byWeights'))) return ofWeights(option('weights', 1) ?? unknown());
    const [position = constant(0), weights = NONE] = [option('position', 1), option('weights', 2)];
    const input = given.args[numberOf(position) ?? -1];
    if (isNone(weights)) return ofInput(input);
    if (isNone(position)) return ofWeights(weights);
    return position.kind === 'unknown' ? ofWeights(unknown()) : sequence('tuple', [ofInput(input), ofWeights(weights)]);
  };
  const [gradients, hasAux] = [taken(), option('hasAux', 3)];
  if (withValue) return sequence('tuple', [value, gradients]);
  if (hasAux?.kind !== 'constant' || !hasAux.value) return gradients;
  return sequence('tuple', [
    gradients,
    value.kind === 'sequence' ? sequence('tuple', value.items.slice(1)) : unknown(),
  ]);
}
