/** `trace` on a clean recording, against NumPy on a dump of the same run's outputs. It needs 25 GB of disk. */
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { CLI } from '../test/support/dap-client';
import { pythonPath } from '../test/support/requirements';
import { temporaryFolder } from '../test/support/temporary-folder';
import type { Benchmark, Outcome } from './measure';
import { graphstep, peer, race, record, run, speedUp } from './sweeps/processes';

function measure(workload: string, leastBytes: number, atLeast: number): Outcome {
  const recording = path.join(temporaryFolder(), 'run');
  const script = [path.resolve('bench/sweeps/record.py'), workload, temporaryFolder()];
  run(process.execPath, [CLI, 'record', '--python', pythonPath(), '--out', recording, ...script]);
  const { dump, bytes, size } = record(workload);
  assert.ok(bytes >= leastBytes);
  const [numpy, ours] = race(5, peer('mapped-nan', dump), graphstep(['trace', recording], /^No NaN or Inf/));
  for (const folder of [dump, recording]) fs.rmSync(folder, { recursive: true });
  return speedUp(`Speed against isfinite over memory maps, ${size}`, atLeast, ours!, numpy!);
}

export const benchmark: Benchmark = {
  description: 'a trace from the statistics that a recording stores',
  run: async () => [measure('2-gb', 2e9, 2), measure('10-gb', 1e10, 10)],
};
