import type { Benchmark, Outcome } from './measure';
import { nanSweep, peer, race, record, speedUp } from './sweeps/processes';

function against(python: string, workload: string): Outcome[] {
  const { dump, size } = record(workload, python);
  const [ours, theirs] = race(5, nanSweep(dump), peer('mindinsight', dump, python));
  const detail = `${Math.round(ours.megabytes)} MB against ${Math.round(theirs.megabytes)} MB`;
  return [
    speedUp(`Speed against MindInsight, ${size}`, 10, ours, theirs),
    {
      name: `Peak memory against it, ${size}`,
      value: ours.megabytes / theirs.megabytes,
      unit: 'x',
      atMost: 0.5,
      detail,
    },
  ];
}

export const benchmark: Benchmark = {
  description: 'TensorOverflow on every tensor of MindSpore 2.0 dumps',
  async run() {
    const python = process.env.GRAPHSTEP_MINDINSIGHT_PYTHON;
    if (!python)
      throw new Error('Set GRAPHSTEP_MINDINSIGHT_PYTHON to a Python with MindSpore 2.0 and MindInsight 2.0.');
    return ['peer-large', 'peer-small'].flatMap((workload) => against(python, workload));
  },
};
