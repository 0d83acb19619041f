import path from 'node:path';
import { CLI } from '../test/support/dap-client';
import { pythonPath } from '../test/support/requirements';
import { temporaryFolder } from '../test/support/temporary-folder';
import type { Benchmark, Outcome } from './measure';
import { compared, measure, run } from './sweeps/processes';

const TURNS = 5000;

/** Times each command on a recording of that many turns, against one of a tenth as many. */
function scaling(): Outcome[] {
  const commands = (dump: string, count: number): [string[], RegExp][] => [
    [['check', dump], /\bhits? in /],
    [['trace', dump], /^No NaN/],
    [['eval', dump, '--at', 'train.py:14', '--visit', `${count}`, 'x.shape'], /^\(2,\)/],
    [['compare', dump, dump], /./],
  ];
  const [few, many] = [TURNS / 10, TURNS].map((count) => {
    const dump = temporaryFolder();
    const program = [path.resolve('bench/loop/train.py'), `${count}`];
    run(process.execPath, [CLI, 'record', '--python', pythonPath(), '--out', dump, ...program]);
    return commands(dump, count).map(([args, expected]) => measure([process.execPath, CLI, ...args], expected));
  });
  return commands('', 0).map(([[name]], i): Outcome => {
    const detail = `${compared(many![i]!, few![i]!)}, ${Math.round(many![i]!.megabytes)} MB`;
    return { name: name!, value: many![i]!.seconds / few![i]!.seconds, unit: 'x', atMost: 12, detail };
  });
}

export const benchmark: Benchmark = {
  description: 'a loop of 5,000 turns in a real step, against a tenth of the turns',
  run: () => Promise.resolve(scaling()),
};
