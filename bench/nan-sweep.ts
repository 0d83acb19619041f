import assert from 'node:assert/strict';
import type { Benchmark } from './measure';
import { compared, nanSweep, peer, race, record, speedUp } from './sweeps/processes';

export const benchmark: Benchmark = {
  description: 'a search for NaN and infinity in large float32 tensors',
  async run() {
    const { dump, bytes, size } = record('float32');
    assert.ok(bytes >= 2e9);
    const [ours, numpy, read] = race(7, nanSweep(dump), peer('chunked-nan', dump), peer('read', dump));
    const value = ours.seconds / read.seconds;
    return [
      speedUp(`Speed against a chunked NumPy loop, ${size}`, 2, ours, numpy),
      { name: 'Time against a bare read', value, unit: 'x', atMost: 1.3, detail: compared(ours, read) },
    ];
  },
};
