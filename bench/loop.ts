import path from 'node:path';
import { CLI } from '../test/support/dap-client';
import { pythonPath } from '../test/support/requirements';
import { temporaryFolder } from '../test/support/temporary-folder';
import type { Benchmark, Outcome } from './measure';
import { compared, measure, run } from './sweeps/processes';

export const benchmark: Benchmark = {
  description: 'one operator run 5,000 times in a real step, against 500 times',
  async run() {
    const dumps = [500, 5000].map((turns) => {
      const dump = temporaryFolder();
      run(process.execPath, [
        CLI,
        'record',
        '--python',
        pythonPath(),
        '--out',
        dump,
        path.resolve('bench/loop/train.py'),
        `${turns}`,
      ]);
      return { dump, turns };
    });
    const commands = (dump: string, turns: number): [string[], RegExp][] => [
      [['check', dump], /^No hits/],
      [['trace', dump], /^No NaN/],
      [['eval', dump, '--at', 'train.py:14', '--visit', `${turns}`, 'x.shape'], /^\(2,\)/],
    ];
    const [few, many] = dumps.map(({ dump, turns }) =>
      commands(dump, turns).map(([args, expected]) => measure([process.execPath, CLI, ...args], expected)),
    );
    return commands('', 0).map(([[name]], i): Outcome => {
      const detail = `${compared(many![i]!, few![i]!)}, ${Math.round(many![i]!.megabytes)} MB`;
      return { name: name!, value: many![i]!.seconds / few![i]!.seconds, unit: 'x', atMost: 12, detail };
    });
  },
};
