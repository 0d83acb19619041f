/** A recorded step against the framework's own dump alone. It needs GRAPHSTEP_PYTHON. */
import { execFile } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { promisify } from 'node:util';
import { CLI, DapClient } from '../test/support/dap-client';
import { pythonPath } from '../test/support/requirements';
import { temporaryFolder } from '../test/support/temporary-folder';
import { ratio, type Benchmark } from './measure';

const SCRIPT = path.resolve('bench/record/train.py');
const ROUNDS = 3;
const run = promisify(execFile);

/** Runs the script in a new folder, and gives the milliseconds that it reports for a step. */
const trial = (launch: (folder: string) => Promise<string>) => async () => {
  const folder = temporaryFolder();
  const output = await launch(folder);
  fs.rmSync(folder, { recursive: true });
  return Number(/^step_ms (\S+)$/m.exec(output)![1]);
};

const dumpAlone = trial(async (folder) => {
  const config = path.join(folder, 'dump.json');
  fs.writeFileSync(config, (await run(process.execPath, [CLI, 'config', '--out', folder])).stdout);
  return (await run(pythonPath(), [SCRIPT], { env: { ...process.env, MINDSPORE_DUMP_CONFIG: config } })).stdout;
});

const recorded = (...flags: string[]) =>
  trial(async (folder) => {
    return (await run(process.execPath, [CLI, 'record', '--python', pythonPath(), '--out', folder, ...flags, SCRIPT]))
      .stdout;
  });

const debugged = trial(async (cwd) => {
  const client = new DapClient();
  await client.initialize();
  await client.request('launch', { program: SCRIPT, cwd, python: pythonPath() });
  await client.request('setExceptionBreakpoints', { filters: ['tensor_overflow'] });
  await client.move('configurationDone');
  await client.close();
  return client.output;
});

export const benchmark: Benchmark = {
  description: "a training step of LeNet while it is recorded, against MindSpore's dump alone",
  run: async () => [
    await ratio('graphstep record', 1.2, ROUNDS, recorded(), dumpAlone),
    await ratio(
      'with --until-nan --keep-steps 20',
      1.2,
      ROUNDS,
      recorded('--until-nan', '--keep-steps', '20'),
      dumpAlone,
    ),
    await ratio('F5 with the NaN watchpoint', 1.2, ROUNDS, debugged, dumpAlone),
  ],
};
