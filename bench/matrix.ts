/** Every command, editor action and library call, along each axis. GRAPHSTEP_AXES picks axes by a regular expression. */
import fs from 'node:fs';
import { temporaryFolder } from '../test/support/temporary-folder';
import { timeCommands } from './matrix/commands';
import { timeEditor } from './matrix/editor';
import { timeLibrary } from './matrix/library';
import { AXES, type Axis, makeSubject } from './matrix/subjects';
import type { Benchmark, Outcome } from './measure';

/** Work that grows with the input gives a ratio of 10. The margin is for noise. */
const LINEAR = 12;
/** A shorter time is mostly noise, and counts as this. */
const LEAST_MS = 50;

async function timesOf(axis: Axis, size: number, byHand: boolean): Promise<Map<string, number>> {
  const subject = makeSubject(axis, size, byHand, temporaryFolder());
  const times = [...(await timeCommands(subject)), ...(await timeEditor(subject)), ...(await timeLibrary(subject))];
  fs.rmSync(subject.project, { recursive: true });
  return new Map(times);
}

async function along(axis: Axis, byHand: boolean): Promise<Outcome[]> {
  const [small, large] = [await timesOf(axis, axis.small, byHand), await timesOf(axis, axis.small * 10, byHand)];
  return [...large].map(([action, ms]) => ({
    name: `${axis.name}, ${byHand ? 'dump made by hand' : 'recording'}, ${action}`,
    value: Math.max(ms, LEAST_MS) / Math.max(small.get(action)!, LEAST_MS),
    unit: 'x',
    atMost: LINEAR,
    detail: `${ms.toFixed(0)} ms against ${small.get(action)!.toFixed(0)} ms`,
  }));
}

export const benchmark: Benchmark = {
  description: 'each action on a run ten times as large in one respect, against the small one',
  async run() {
    const outcomes = [];
    for (const axis of AXES.filter(({ name }) => name.match(process.env.GRAPHSTEP_AXES ?? ''))) {
      outcomes.push(...(await along(axis, false)), ...(await along(axis, true)));
    }
    return outcomes;
  },
};
