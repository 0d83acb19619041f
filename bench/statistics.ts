import type { Benchmark } from './measure';
import { fullStatistics, peer, race, record, speedUp } from './sweeps/processes';

export const benchmark: Benchmark = {
  description: 'full statistics of large float32 tensors',
  async run() {
    const { dump, size } = record('float32');
    const [ours, numpy] = race(5, fullStatistics(dump), peer('statistics', dump));
    return [speedUp(`Speed against NumPy, ${size}`, 4, ours, numpy)];
  },
};
