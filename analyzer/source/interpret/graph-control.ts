/** The framework's functions that branch and loop on tensors, given the user's code as functions. */
import { chooseBranch, repeatWhileBorneOut, spend } from './branches';
import { call } from './frame';
import type { Abstract, Arguments, Site } from './model';
import { truth } from './operators';
import { isNone, NONE, numberOf, positional, sequence, unknown } from './values';

const argument = ({ args, keywords }: Arguments, position: number, name: string): Abstract | undefined =>
  args[position] ?? keywords.get(name);

export function callBranch(given: Arguments, site: Site): Abstract {
  const side = (position: number, name: string) => (): Abstract =>
    call(argument(given, position, name) ?? unknown(), positional(), site);
  const [then, otherwise] = [side(1, 'true_fn'), side(2, 'false_fn')];
  const holds = truth(argument(given, 0, 'pred') ?? unknown(), site);
  if (holds !== undefined) return holds ? then() : otherwise();
  return chooseBranch(site.frame, { run: then }, { run: otherwise }).value;
}

export function callLoop(given: Arguments, site: Site): Abstract {
  const { frame } = site;
  const [test, body, start] = ['cond', 'body', 'loop_vars'].map((name, i) => argument(given, i, name) ?? unknown());
  if (start?.kind !== 'sequence' || start.open) {
    return (
      frame.machine.tracer?.derived([start ?? NONE], 'the values that the loop starts with are not known', site) ??
      unknown()
    );
  }
  const limit = given.keywords.get('maximum_iterations') ?? NONE;
  const most = isNone(limit) ? Infinity : numberOf(limit);
  const state = new Map(start.items.map((item, i) => [String(i), item]));
  const current = (): Arguments => positional(...state.values());
  const holds = (): boolean | undefined => truth(call(test ?? NONE, current(), site), site);
  const turn = (): void => {
    const result = call(body ?? NONE, current(), site);
    const items =
      result.kind === 'sequence' && !result.open && result.items.length === state.size ? result.items : undefined;
    for (const [i, key] of [...state.keys()].entries()) {
      frame.machine.journal.set(state, key, items?.[i] ?? (state.size === 1 ? result : unknown()));
    }
  };
  let goesOn = holds();
  for (let turns = 0; goesOn && most !== undefined && turns < most; turns++) {
    spend(frame);
    turn();
    goesOn = turns + 1 < most && holds();
  }
  if (goesOn === undefined || (goesOn && most === undefined)) {
    repeatWhileBorneOut(frame, [() => (turn(), holds() === false ? { kind: 'break' } : undefined)]);
  }
  return sequence(start.type, [...state.values()]);
}
