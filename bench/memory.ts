import path from 'node:path';
import { temporaryFolder } from '../test/support/temporary-folder';
import type { Benchmark } from './measure';
import { graphstep, record } from './sweeps/processes';

/** Between them they take every kind of pass over a tensor. */
const WATCHPOINTS = [
  'recommended',
  'tensor_not_changed',
  'tensor_range(range_start_inclusive=100, range_end_inclusive=200, range_percentage_gt=1)',
];

export const benchmark: Benchmark = {
  description: 'peak memory on tensors of 1 GiB each',
  async run() {
    const { dump, size } = record('huge');
    const file = path.join(temporaryFolder(), 'tensor.npy');
    const contenders = {
      check: graphstep(['check', dump, ...WATCHPOINTS.flatMap((text) => ['--watch', text])]),
      export: graphstep(['export', dump, file, '--node', 'ReLU'], /^Wrote float32 \(16384, 16384\)/),
    };
    return Object.entries(contenders).map(([command, contender]) => {
      const { megabytes, seconds } = contender();
      const detail = `${size}, ${seconds.toFixed(2)} s`;
      return { name: `Peak memory of ${command}`, value: megabytes, unit: ' MB', atMost: 300, detail };
    });
  },
};
