/** Functions that a script registers to run around a cell's call. They may replace its arguments or its result. */
import { chooseBranch } from './branches';
import { call } from './frame';
import type { Abstract, Arguments, Hook, Instance, LibraryObject, Site } from './model';
import { isNone, positional, sequence } from './values';

/** Older compilers ignore hooks, and a script may remove them, so the graph decides whether one ran. */
function applied(hook: Hook, given: readonly Abstract[], unchanged: Abstract, site: Site): Abstract {
  const run = (): Abstract => {
    const result = call(hook.function, positional(...given), site);
    if (isNone(result)) return unchanged;
    return hook.when === 'before' && result.kind !== 'sequence' ? sequence('tuple', [result]) : result;
  };
  return chooseBranch(site.frame, { run }, { run: () => unchanged }).value;
}

export function withHooks(
  cell: Instance | LibraryObject,
  given: Arguments,
  site: Site,
  invoke: (given: Arguments) => Abstract,
): Abstract {
  if (!cell.hooks || !site.frame.machine.tracer) return invoke(given);
  let inputs: Abstract = sequence('tuple', given.args);
  for (const hook of cell.hooks) if (hook.when === 'before') inputs = applied(hook, [cell, inputs], inputs, site);
  const args = inputs.kind === 'sequence' ? inputs.items : given.args.map(() => inputs);
  let result = invoke({ ...given, args });
  for (const hook of cell.hooks)
    if (hook.when === 'after') result = applied(hook, [cell, inputs, result], result, site);
  return result;
}
