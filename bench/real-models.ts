/** The CPU time of recording other people's models, and of the first stop in them. It needs both frameworks and GRAPHSTEP_MODELS. */
import { execFile } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { promisify } from 'node:util';
import { CLI, DapClient } from '../test/support/dap-client';
import { librariesPath, pythonPath, tensorflowPythonPath } from '../test/support/requirements';
import { temporaryFolder } from '../test/support/temporary-folder';
import { type Benchmark, median, type Outcome, ratio } from './measure';

const ROUNDS = 3;
const MS_PER_TICK = 10;

/** User and system time of a command and all its children. */
async function cpuTime(command: string[], libraries: string): Promise<number> {
  const env = { ...process.env, PYTHONPATH: libraries, OMP_NUM_THREADS: '1', TIMEFORMAT: '%U %S' };
  const { stderr } = await promisify(execFile)('bash', ['-c', 'time "$@" &>/dev/null', '-', ...command], { env });
  return stderr.split(' ').reduce((sum, seconds) => sum + 1000 * Number(seconds), 0);
}

async function firstStop(dump: string): Promise<number> {
  const client = new DapClient();
  await client.initialize();
  await client.request('launch', { dump, stopOnEntry: true });
  const { scopes } = await client.request('scopes', { frameId: (await client.move('configurationDone')).frameId });
  await client.variables(scopes[0].variablesReference);
  const [user, system] = fs
    .readFileSync(`/proc/${client.process.pid}/stat`, 'utf8')
    .split(') ')[1]!
    .split(' ')
    .slice(11);
  await client.close();
  return (Number(user) + Number(system)) * MS_PER_TICK;
}

async function measure(framework: 'mindspore' | 'tensorflow', script: string): Promise<Outcome[]> {
  const [name, libraries] = [path.basename(path.dirname(script)), librariesPath(framework)];
  const python = framework === 'mindspore' ? pythonPath() : tensorflowPythonPath();
  const dump = path.join(temporaryFolder(), 'run');
  const record = (): Promise<number> => {
    fs.rmSync(dump, { recursive: true, force: true });
    return cpuTime([process.execPath, CLI, 'record', '--python', python, '--out', dump, script], libraries);
  };
  const recording = await ratio(`${name}, recording`, 1.5, ROUNDS, record, () => cpuTime([python, script], libraries));
  const times = [];
  for (let round = 0; round < ROUNDS; round++) times.push(await firstStop(dump));
  fs.rmSync(dump, { recursive: true });
  return [
    recording,
    { name: `${name}, first stop`, value: median(times) / 1000, unit: ' s', atMost: 1.5, detail: 'CPU' },
  ];
}

export const benchmark: Benchmark = {
  description: 'two steps of each model in test/real-models, against its plain run',
  async run() {
    const outcomes = [];
    for (const framework of ['mindspore', 'tensorflow'] as const) {
      const folder = path.resolve('test/real-models', framework);
      for (const name of fs.readdirSync(folder))
        outcomes.push(...(await measure(framework, `${folder}/${name}/train.py`)));
    }
    return outcomes;
  },
};
