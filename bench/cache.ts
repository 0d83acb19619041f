import { CLI } from '../test/support/dap-client';
import { filesOf } from '../test/support/synthetic-dump';
import { temporaryFolder } from '../test/support/temporary-folder';
import type { Benchmark } from './measure';
import { measure, race, record, run, speedUp } from './sweeps/processes';

export const benchmark: Benchmark = {
  description: 'a second sweep, with another condition, against the first',
  async run() {
    const { dump, size } = record('float32');
    const check = (watch: string, cache: string) =>
      measure([process.execPath, CLI, 'check', dump, '--watch', watch], /^No hits in [1-9]/, 0, cache);
    // A real dump is larger than the memory, so its first sweep waits for the disk.
    const evict = () => filesOf(dump).forEach((file) => run('dd', [`if=${file}`, 'iflag=nocache', 'count=0']));
    return [true, false].map((isEvicted) => {
      let cache = '';
      const first = () => {
        if (isEvicted) evict();
        return check('tensor_too_large(max_gt=1e30)', (cache = temporaryFolder()));
      };
      const [theirs, ours] = race(3, first, () => check('tensor_too_small(max_lt=-1e30)', cache));
      return speedUp(`${size}, first read from ${isEvicted ? 'the disk' : 'memory'}`, 20, ours!, theirs!);
    });
  },
};
