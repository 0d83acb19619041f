/** What every part of the interpreter does with the frame that it runs in. */
import type { RoleParameter } from '../../run/dialect';
import type { Abstract, Arguments, Environment, Frame, Machine, Site } from './model';

/** Thrown when the code runs longer than any network's. */
export class OutOfFuel extends Error {}

export const newFrame = (machine: Machine, environment: Environment): Frame => ({
  machine,
  environment,
  depth: 0,
  trials: 0,
  earlyReturns: [],
});

/** Gives the arguments of a call to a function that has a role, each by its keyword or else by its position. */
export const roleArguments =
  ({ args, keywords }: Arguments, { frame }: Site) =>
  (parameter: RoleParameter, position = -1): Abstract | undefined =>
    keywords.get(frame.machine.dialect.roleKeywords[parameter] ?? '') ?? args[position];

export const call = (callee: Abstract, given: Arguments, site: Site): Abstract =>
  site.frame.machine.call(callee, given, site);
