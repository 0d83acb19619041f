import type { Benchmark } from './measure';
import { graphstep, measure, race, record, speedUp } from './sweeps/processes';
import path from 'node:path';
import { pythonPath } from '../test/support/requirements';

export const benchmark: Benchmark = {
  description: 'comparing two recordings of large float32 tensors',
  async run() {
    const [baseline, { dump, size }] = [record('float32').dump, record('float32')];
    const numpy = () =>
      measure([pythonPath(), '-B', path.resolve('bench/sweeps/compare.py'), baseline, dump], /"files": [1-9]/);
    const [ours, theirs] = race(3, graphstep(['compare', baseline, dump], /^The runs agree/), numpy);
    return [
      speedUp(`Speed against NumPy, twice ${size}`, 3, ours, theirs),
      {
        name: 'Peak memory',
        value: ours.megabytes,
        unit: ' MB',
        atMost: 300,
        detail: `NumPy takes ${Math.round(theirs.megabytes)} MB`,
      },
    ];
  },
};
