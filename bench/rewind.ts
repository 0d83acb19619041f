/** What waiting for a NaN costs. It needs both frameworks and GRAPHSTEP_MODELS. */
import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { CLI } from '../test/support/dap-client';
import { librariesPath, pythonPath, tensorflowPythonPath } from '../test/support/requirements';
import { temporaryFolder } from '../test/support/temporary-folder';
import { type Benchmark, type Outcome, ratio, timed } from './measure';

const ROUNDS = 3;
/** The framework, the script, and its model, batch and image size. */
const MODELS = [
  ['mindspore', 'mindspore_steps.py', 'shufflenet_v2_x0_5', '16', '64'],
  ['mindspore', 'mindspore_steps.py', 'resnet50', '8', '64'],
  ['tensorflow', 'keras_steps.py', 'MobileNetV2', '16', '64'],
  ['tensorflow', 'keras_steps.py', 'ResNet50', '8', '64'],
] as const;

const scriptOf = (name: string): string => path.resolve('bench/rewind', name);
const waiting = (python: string, out: string) => [
  process.execPath,
  CLI,
  'record',
  '--python',
  python,
  '--out',
  out,
  '--until-nan',
];

/** What a command prints. It is ended once that matches `enough`. */
function outputOf([program = '', ...args]: string[], env: object = {}, enough?: RegExp): Promise<string> {
  return new Promise((resolve) => {
    const child = execFile(program, args, { env: { ...process.env, ...env } }, (_error, stdout) => resolve(stdout));
    child.stdout!.on('data', (text: string) => enough?.test(text) && child.kill('SIGHUP'));
  });
}

function stepRatio([framework, script, ...args]: (typeof MODELS)[number]): Promise<Outcome> {
  const python = framework === 'mindspore' ? pythonPath() : tensorflowPythonPath();
  const [env, line] = [{ PYTHONPATH: librariesPath(framework) }, /^step_ms (\S+)\n/m];
  const step = async (command: string[]) =>
    Number(line.exec(await outputOf([...command, scriptOf(script), ...args], env, line))![1]);
  return ratio(
    `a step of ${args[0]} while waiting`,
    1.1,
    ROUNDS,
    () => step(waiting(python, temporaryFolder())),
    () => step([python]),
  );
}

async function toTheTrace(...args: string[]): Promise<Outcome[]> {
  const [name, script] = [['300 steps to the trace', ...args].join(', '), [scriptOf('late_nan.py'), ...args]];
  let bytes = 0;
  const record = async (): Promise<number> => {
    const out = temporaryFolder();
    const time = await timed(async () => {
      assert.match(
        await outputOf([...waiting(pythonPath(), out), ...script]),
        /^Origin: Log at \S*late_nan\.py:19 \(step 299,/m,
      );
    });
    const files = fs.readdirSync(out, { recursive: true, encoding: 'utf8' });
    bytes = files.reduce((sum, file) => sum + fs.statSync(path.join(out, file)).size, 0);
    fs.rmSync(out, { recursive: true });
    return time;
  };
  const time = await ratio(name, 1.3, ROUNDS, record, () => timed(() => outputOf([pythonPath(), ...script])));
  return [time, { name, value: bytes / 1e6, unit: ' MB', atMost: 500, detail: 'on disk' }];
}

export const benchmark: Benchmark = {
  description: 'record --until-nan against the plain run',
  async run() {
    const outcomes = [...(await toTheTrace()), ...(await toTheTrace('dropout'))];
    for (const model of MODELS) outcomes.push(await stepRatio(model));
    return outcomes;
  },
};
