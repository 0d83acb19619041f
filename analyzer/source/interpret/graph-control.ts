/** The framework's functions that branch and loop on tensors, given the user's code as functions. */
import { chooseBranch, repeatWhileBorneOut, spend } from './branches';
import { call, roleArguments } from './frame';
import type { Abstract, Arguments, Site } from './model';
import { truth } from './operators';
import { isNone, NONE, numberOf, positional, sequence, unknown } from './values';

export function callBranch(given: Arguments, site: Site): Abstract {
  const argument = roleArguments(given, site);
  const side =
    (callee: Abstract = unknown()) =>
    (): Abstract =>
      call(callee, positional(), site);
  const [then, otherwise] = [side(argument('then', 1)), side(argument('otherwise', 2))];
  const holds = truth(argument('condition', 0) ?? unknown(), site);
  if (holds !== undefined) return holds ? then() : otherwise();
  return chooseBranch(site.frame, { run: then }, { run: otherwise }).value;
}

export function callLoop(given: Arguments, site: Site): Abstract {
  const { frame } = site;
  const argument = roleArguments(given, site);
  const [test = unknown(), body = unknown(), start = unknown()] = [
    argument('test', 0),
    argument('body', 1),
    argument('state', 2),
  ];
  if (start.kind !== 'sequence' || start.open) {
    return (
      frame.machine.tracer?.derived([start], 'the values that the loop starts with are not known', site) ?? unknown()
    );
  }
  const limit = argument('mostTurns') ?? NONE;
  const most = isNone(limit) ? Infinity : numberOf(limit);
  const state = new Map(start.items.map((item, i) => [String(i), item]));
  const current = (): Arguments => positional(...state.values());
  const holds = (): boolean | undefined => truth(call(test, current(), site), site);
  const turn = (): void => {
    const result = call(body, current(), site);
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
