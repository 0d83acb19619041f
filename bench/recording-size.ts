/** What packing saves of a recording of other people's models, and what it costs. It needs both frameworks and GRAPHSTEP_MODELS. */
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { mock } from 'node:test';
import { Recorder } from '../analyzer/record';
import { Packer } from '../analyzer/record/packer';
import { bytesIn, filesIn } from '../test/packs/support';
import { librariesPath, pythonPath, tensorflowPythonPath } from '../test/support/requirements';
import { temporaryFolder } from '../test/support/temporary-folder';
import { type Benchmark, type Outcome, ratio, timed } from './measure';

type Framework = 'mindspore' | 'tensorflow';

/** One with few large tensors, one with many small ones, and one of TensorFlow's. */
const MODELS: [Framework, string][] = [
  ['mindspore', 'crnn'],
  ['mindspore', 'shufflenet'],
  ['tensorflow', 'mobilenet'],
];
const ROUNDS = 3;
/** Equal times differ by this much from run to run. */
const NOISE = 1.05;

async function record(framework: Framework, name: string, out: string): Promise<void> {
  const options = {
    program: path.resolve('test/real-models', framework, name, 'train.py'),
    python: framework === 'mindspore' ? pythonPath() : tensorflowPythonPath(),
    env: {
      PYTHONPATH: `${librariesPath(framework)}:${path.resolve('test/real-models/stand-ins')}`,
      OMP_NUM_THREADS: '1',
    },
  };
  const recorder = await Recorder.start(
    options,
    { stdio: 'ignore', output: () => undefined, notice: () => undefined },
    out,
  );
  for (; !recorder.ended; recorder.reveal()) await recorder.wait();
  await recorder.close();
  assert.equal((await recorder.outcome).exitCode, 0);
}

async function measure(framework: Framework, name: string): Promise<Outcome[]> {
  const [packed, loose] = [path.join(temporaryFolder(), 'run'), path.join(temporaryFolder(), 'run')];
  const trial = (out: string) => async () => {
    fs.rmSync(out, { recursive: true, force: true });
    if (out === loose) mock.method(Packer.prototype, 'admit', () => undefined);
    return timed(() => record(framework, name, out)).finally(() => mock.restoreAll());
  };
  const time = await ratio(`${name}, time`, NOISE, ROUNDS, trial(packed), trial(loose));
  const share = (what: string, atMost: number, of: (folder: string) => number): Outcome => {
    const [ours, theirs] = [of(packed), of(loose)];
    return { name: `${name}, ${what}`, value: ours / theirs, unit: 'x', atMost, detail: `${ours} against ${theirs}` };
  };
  const blocksIn = (folder: string) => filesIn(folder).reduce((sum, file) => sum + 512 * fs.statSync(file).blocks, 0);
  const outcomes = [
    share('bytes', 0.334, bytesIn),
    share('bytes on disk', 0.334, blocksIn),
    share('files', 0.1, (folder) => filesIn(folder).length),
  ];
  for (const folder of [packed, loose]) fs.rmSync(folder, { recursive: true });
  return [...outcomes, time];
}

export const benchmark: Benchmark = {
  description: 'two steps of a real model, packed, against the same recording as the framework writes it',
  async run() {
    const outcomes = [];
    for (const [framework, name] of MODELS) outcomes.push(...(await measure(framework, name)));
    return outcomes;
  },
};
