/** Calls of code that the interpreter does not enter. */
import { repeatWhileBorneOut } from './branches';
import { call } from './frame';
import type { Abstract, Arguments, Site } from './model';
import { classMember, forgetData, lineage } from './objects';
import { addOwner, argumentLeaves, NONE, positional, unknown } from './values';

/** Notes that the set-up calls compiled code. */
export function startCompiled({ args }: Arguments, site: Site): Abstract {
  const { inventory } = site.frame.machine;
  if (inventory) inventory.started = true;
  for (const [position, arg] of args.entries())
    if (arg.kind === 'unknown' && arg.isTransposed) inventory?.transposed.add(position);
  return unknown();
}

/** Set-up code that we do not have may fill in the plain objects that it is given, such as a configuration. */
export function escape(given: Arguments, { frame: { machine } }: Site): Abstract {
  const isPlain = (leaf: Abstract): boolean =>
    leaf.kind === 'instance' && !classMember(lineage(leaf.class), machine.dialect.callMethod) && !leaf.base;
  if (!machine.tracer) for (const leaf of argumentLeaves(given).filter(isPlain)) forgetData(leaf, machine);
  return unknown();
}

/** Calls something whose code we do not have. The recorded stacks may show that it leads into the user's own. */
export function callUnseen(object: Abstract, name: string, given: Arguments, site: Site): Abstract {
  const { tracer } = site.frame.machine;
  if (!tracer) return escape(given, site);
  const hasTensors = argumentLeaves(given).some((leaf) => tracer.lift(leaf).kind === 'traced');
  if (!hasTensors && object.kind !== 'object' && !name) return unknown();
  const found = object.kind === 'unknown' ? tracer.calledAt(site, given) : undefined;
  const inner = found?.callee();
  if (!inner) return tracer.apply({ name, object, ...given, site });
  const settle = (cell: Abstract): Abstract => {
    for (const { owner, name: place } of object.kind === 'unknown' ? object.owners : []) addOwner(cell, owner, place);
    return cell;
  };
  const result = call(settle(inner), given, site);
  if (given.args.length !== 1 || inner.kind !== 'instance' || !found?.inChain) return result;
  // The unseen callee may be a chain of cells, in which case the stacks show more calls from the same site.
  const state = new Map([['result', result]]);
  const again = (): undefined => {
    const input = positional(state.get('result') ?? NONE);
    const next = tracer.calledAt(site, input);
    const cell = next?.inChain ? next.callee() : undefined;
    if (cell) site.frame.machine.journal.set(state, 'result', call(settle(cell), input, site));
  };
  repeatWhileBorneOut(site.frame, [again], true);
  // Where each turn of a loop picks a callee, the later cells may have been those of later turns.
  if (state.get('result') !== result && site.callee?.kind !== 'attribute')
    site.frame.machine.observer?.loseTrack(site.frame);
  return state.get('result') ?? result;
}
