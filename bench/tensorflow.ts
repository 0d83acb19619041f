import path from 'node:path';
import { CLI } from '../test/support/dap-client';
import { tensorflowPythonPath } from '../test/support/requirements';
import { temporaryFolder } from '../test/support/temporary-folder';
import type { Benchmark } from './measure';
import { measure, race, run, speedUp } from './sweeps/processes';

/** A step leaves 107 traces, and the last step has the first NaN. */
const STEPS = 1870;

const script = (name: string): string => path.resolve('bench/tensorflow', name);

export const benchmark: Benchmark = {
  description: "the first NaN among 200,000 FULL_HEALTH traces, beside TensorFlow's DebugDataReader",
  async run() {
    const [python, dump] = [tensorflowPythonPath(), temporaryFolder()];
    run(python, [script('large_run.py'), dump, '--steps', `${STEPS}`]);
    const origin = new RegExp(`^Origin: Log at .*large_run.py:18 \\(step ${STEPS - 1}, forward\\)`);
    const [ours, theirs] = race(
      5,
      () => measure([process.execPath, CLI, 'trace', dump], origin, 1),
      () => measure([python, script('bench_reader.py'), dump], /"traces": 200\d{3}, "first_bad_trace": \d/),
    );
    const detail = `${Math.round(ours.megabytes)} MB against ${Math.round(theirs.megabytes)} MB`;
    return [
      speedUp('Speed against DebugDataReader', 25, ours, theirs),
      { name: 'Peak memory against it', value: ours.megabytes / theirs.megabytes, unit: 'x', atMost: 0.5, detail },
    ];
  },
};
