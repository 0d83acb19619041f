import { CLI } from '../test/support/dap-client';
import { filesOf } from '../test/support/synthetic-dump';
import { temporaryFolder } from '../test/support/temporary-folder';
import type { Benchmark, Outcome } from './measure';
import { measure, race, record, run, speedUp } from './sweeps/processes';

function secondSweep(workload: string): Outcome {
  const { dump, size } = record(workload);
  let cache = '';
  const check = (watch: string) =>
    measure([process.execPath, CLI, 'check', dump, '--watch', watch], /^No hits in [1-9]/, 0, cache);
  const first = () => {
    // A real dump is larger than the memory, so its first sweep waits for the disk.
    for (const file of filesOf(dump)) run('dd', [`if=${file}`, 'iflag=nocache', 'count=0']);
    cache = temporaryFolder();
    return check('tensor_too_large(max_gt=1e30)');
  };
  const [theirs, ours] = race(3, first, () => check('tensor_too_small(max_lt=-1e30)'));
  return speedUp(size, 20, ours!, theirs!);
}

export const benchmark: Benchmark = {
  description: 'a second sweep, with another condition, against the first',
  run: async () => ['float32', 'huge-long'].map(secondSweep),
};
