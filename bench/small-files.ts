import assert from 'node:assert/strict';
import type { Benchmark } from './measure';
import { nanSweep, peer, race, record, speedUp } from './sweeps/processes';

export const benchmark: Benchmark = {
  description: 'a search for NaN and infinity in many small files',
  async run() {
    const { dump, files, size } = record('small');
    assert.ok(files >= 20_000);
    const [ours, numpy] = race(5, nanSweep(dump), peer('loaded-nan', dump));
    return [speedUp(`Speed against a NumPy loop, ${size}`, 5, ours, numpy)];
  },
};
