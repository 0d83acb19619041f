import type { Benchmark } from './measure';
import { fullStatistics, peer, race, record, speedUp } from './sweeps/processes';

export const benchmark: Benchmark = {
  description: 'full statistics of large float16 tensors',
  async run() {
    const { dump, size } = record('float16');
    const [ours, numpy] = race(1, fullStatistics(dump), peer('statistics', dump));
    return [speedUp(`Speed against NumPy, ${size}`, 10, ours, numpy)];
  },
};
