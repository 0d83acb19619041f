/** What every part of the interpreter does with the frame that it runs in. */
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

export const call = (callee: Abstract, given: Arguments, site: Site): Abstract =>
  site.frame.machine.call(callee, given, site);

export type * from './model';
