/** `graphstep record` and `graphstep config` with the real framework. Expected values come from runs without them. */
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { describe, test } from 'node:test';
import { openRun } from '../../analyzer/open';
import { assertClose, eager } from '../adapter/replay';
import { stepsOnDisk } from '../packs/support';
import { sampleFolder } from '../support/fixtures';
import { needs, pythonPath } from '../support/requirements';
import { temporaryFolder } from '../support/temporary-folder';
import {
  eventually,
  graphstep,
  isRunning,
  processesIn,
  project,
  record,
  scarceDisk,
  start,
  startRecording,
} from './support';

const runIn = (folder: string) => openRun(path.join(folder, 'out'));
const valueAt = async (folder: string, at: string, step: number, expression: string) => {
  const { stdout, stderr } = await graphstep(folder, 'eval', 'out', '--at', at, '--step', `${step}`, expression);
  return stdout.trim() || stderr;
};
const filesOf = (folder: string, step: number) =>
  runIn(folder)
    .ranks[0]!.recordings(step)
    .map(({ file }) => path.basename(file))
    .filter((name) => !name.startsWith('Parameter.'));

describe('recording', needs('mindspore'), () => {
  test('Model.train prints and exits as it does alone, and each call is a step of its own', async () => {
    const folder = project();
    const args = ['model_train.py', '--out', 'two words', '--help'];
    const alone = await start(folder, pythonPath(), args).done;
    const recorded = await record(folder, ...args);
    assert.deepEqual([recorded.status, recorded.stdout], [3, alone.stdout]);

    const run = runIn(folder);
    assert.deepEqual([run.device, run.recording!.mode, run.problems], ['CPU', 'graph', []]);
    assert.match(`${run.version} ${run.recording!.os}`, /^2\.\d+\.\d+ Linux /);
    const sources = [...run.sourceCopies!.keys()].map((file) => path.relative(folder, file));
    assert.deepEqual(sources, ['model_train.py', 'layers.py']);

    const evaluations = [...alone.stdout.matchAll(/eval (\S+)/g)].map((match) => match[1]!);
    const last = run.ranks[0]!.stepNumbers().at(-1)!;
    fs.writeFileSync(path.join(folder, 'layers.py'), 'edited = True\n');
    const copy = run.sourceCopies!.get(path.join(folder, 'layers.py'));
    assertClose(await valueAt(folder, `${copy}:18`, last, 'second.sum()'), evaluations[1]!);
  });

  test('statistics, counters, dropout and the optimizer end bit for bit as they do alone', async () => {
    const folder = project();
    const alone = await start(folder, pythonPath(), ['stateful.py']).done;
    assert.match(alone.stdout, /^calls 3\.0$/m);
    assert.equal((await record(folder, 'stateful.py')).stdout, alone.stdout);
  });

  test('an argument that was sliced or transposed is recorded with its own elements', async () => {
    const folder = project();
    const alone = await start(folder, pythonPath(), ['sliced.py']).done;
    const recorded = await record(folder, 'sliced.py');
    assert.deepEqual([recorded.status, recorded.stdout], [0, alone.stdout]);
    // With np.arange(12).reshape(4, 3): [2:4][0, 1], [:, 1:][1, 0] and .T[0, 1].
    const expected = { 'rows[0, 1]': '7', 'columns[1, 0]': '4', 'turned[0, 1]': '3' };
    for (const [element, value] of Object.entries(expected))
      assertClose(await valueAt(folder, 'sliced.py:9', 1, element), value);
  });

  test('steps and cells can be chosen', async () => {
    const folder = project();
    await record(folder, '--steps', '1', '--cells', 'fc2', 'model_train.py');
    assert.deepEqual(runIn(folder).ranks[0]!.stepNumbers(), [1]);
    assert.deepEqual([...new Set(filesOf(folder, 1).map((name) => /fc\d/.exec(name)?.[0]))], ['fc2']);
  });

  test('two @jit functions give the values of an eager run, and operators can be chosen', async () => {
    const folder = project(sampleFolder('jit_layers'));
    const { status, stderr } = await record(folder, '--operators', 'Tanh,ReduceMean', '--until-nan', 'train.py');
    assert.equal(status, 2);
    assert.match(stderr, /Not all of step 0 could be tested/);
    const run = runIn(folder);
    assert.equal(run.recording!.mode, 'pynative');
    const types = new Set(filesOf(folder, 0).map((name) => name.split('.')[0]));
    assert.deepEqual([...types].sort(), ['ReduceMean', 'Tanh', 'TanhGrad']);
    assertClose(await valueAt(folder, 'train.py:37', 0, 'r.sum()'), eager('jit_layers', 37, 'r').sum);
  });

  test('the backward graph of an eager gradient is in the step of its forward one', async () => {
    const folder = project();
    await record(folder, 'eager_gradient.py');
    const steps = [0, 1, 2];
    assert.deepEqual(runIn(folder).ranks[0]!.stepNumbers(), steps);
    for (const step of steps) assert.equal(runIn(folder).ranks[0]!.step(step).calls.length, 2);
  });

  test('two ranks run under msrun, and the NaN is traced to the rank that made it', async () => {
    const folder = project(sampleFolder('two_ranks'));
    const { status, stdout, stderr } = await record(folder, '--ranks', '2', '--until-nan', 'train.py');
    assert.equal(status, 1, stderr);
    assert.equal(stdout.match(/^0 \[1\. /gm)?.length, 2);
    assert.match(stdout, /Origin: \w+ at train\.py:16 \(step 1, rank 1, forward\)/);
    const steps = runIn(folder).ranks.map((rank) => rank.stepNumbers());
    assert.deepEqual(steps, [
      [0, 1],
      [0, 1],
    ]);
  });

  test('a rank that fails ends the job with a failure', async () => {
    const { status, stderr } = await record(project(), '--ranks', '2', 'unrecordable.py', 'complex');
    assert.notEqual(status, 0);
    assert.match(stderr, /holds a complex tensor/);
  });

  test('a NaN after 1,000 steps is traced to its line, with never more than 20 steps on disk', async () => {
    const folder = project();
    const alone = await start(folder, pythonPath(), ['annealing.py']).done;
    const losses = alone.stdout.split('\n').map((line) => line.split(' ')[1]!);
    const broken = losses.findIndex((loss) => /nan|inf/.test(loss));
    assert(broken > 1000, `The loss breaks in step ${broken}.`);

    const onDisk = () => stepsOnDisk(path.join(folder, 'out'));
    let most = 0;
    const poll = setInterval(() => (most = Math.max(most, onDisk().length)), 5);
    const { status, stdout } = await record(folder, '--until-nan', '--keep-steps', '20', 'annealing.py');
    clearInterval(poll);
    assert.equal(status, 1);
    assert(stdout.includes(`Origin: Log at annealing.py:17 (step ${broken}, forward)`), stdout.slice(-2000));
    assert(most > 10 && most <= 20, `${most} steps were on disk.`);
    const kept = onDisk();
    assert([0, broken - 2, broken - 1, broken].every((step) => kept.includes(step)));
    assert(kept.some((step) => step > 100 && step < 900));

    assert.equal(runIn(folder).ranks[0]!.stepNumbers().length, broken + 1);
    assertClose(await valueAt(folder, 'annealing.py:16', 501, 'temperature.max()'), 0.9962 ** 501);
    assert.match(await valueAt(folder, 'annealing.py:18', 501, 'logp[0, 0]'), /statistics/);
  });

  test('--until stops at the first hit of a watchpoint, and leaves no process', async () => {
    const folder = project();
    const { status, stdout } = await record(folder, '--until', 'tensor_too_large(max_gt=15)', 'endless.py');
    assert.equal(status, 1);
    assert.match(stdout, /step 8, rank 0: Tensor too large at .*Mul.*: max 16 > 15/i);
    assert.doesNotMatch(stdout, /begins 9/);
    await eventually('the processes to end', () => !processesIn(stdout).some(isRunning));
  });

  test('output appears while the script runs, and Ctrl+C reaches the script', async () => {
    const folder = project();
    const { child, output, done } = startRecording(folder, 'endless.py');
    await eventually('a step', () => output.stdout.includes('passed 1'));
    child.kill('SIGINT');
    const { status, stderr } = await done;
    // MindSpore's own handler turns the interrupt into SIGTERM.
    assert.equal(status, 143);
    assert.match(stderr, /The recording is in/);
    assert.equal((await graphstep(folder, 'trace', 'out')).status, 0);
    await eventually('the processes to end', () => !processesIn(output.stdout).some(isRunning));
  });

  test('a disk that runs low ends the run with a message, and what was recorded is whole', async () => {
    const folder = project();
    const disk = scarceDisk(folder);
    const { output, done } = startRecording(folder, '--min-free-mb', `${disk.minFreeMb}`, 'endless.py');
    await eventually('a step', () => output.stdout.includes('passed 1'));
    await disk.fill();
    const { status, stderr } = await done;
    disk.free();
    assert.equal(status, 2);
    assert.match(stderr, /the disk is low: [\d,]+ MB are free/);
    assert.equal((await graphstep(folder, 'trace', 'out')).status, 0);
  });

  const DIAGNOSES: [string[], number, RegExp][] = [
    [['unrecordable.py', 'eager'], 0, /Nothing was compiled.*GRAPH_MODE.*@mindspore\.jit/],
    [['unrecordable.py', 'complex'], 1, /cannot dump a graph that holds a complex tensor/],
    [['--statistics-only', 'unrecordable.py'], 1, /Only GPU and Ascend can record statistics alone/],
    [['unrecordable.py', 'sink'], 1, /Nothing was recorded. The script sinks.*dataset_sink_mode=False/],
    [['--steps', '7', 'unrecordable.py'], 0, /none of the steps 7/],
    [['unrecordable.py', 'fails'], 1, /MatMul[^]*graphstep explain .*error\.txt/],
  ];
  for (const [args, code, message] of DIAGNOSES) {
    test(`${args.join(' ')} says what went wrong`, async () => {
      const { status, stderr } = await record(project(), ...args);
      assert.match(stderr, message);
      assert.doesNotMatch(stderr, /recorder\/\w+\.py", line/);
      assert.equal(status, code);
    });
  }

  test('an interpreter without MindSpore is named', async () => {
    const folder = project();
    await start(folder, pythonPath(), ['-m', 'venv', '--without-pip', 'bare']).done;
    const { status, stderr } = await graphstep(folder, 'record', '--python', 'bare/bin/python', 'unrecordable.py');
    assert.equal(status, 1);
    assert.match(stderr, /MindSpore is not installed for .*bare\/bin\/python/);
  });

  test('MindSpore accepts what config prints', async () => {
    const folder = project(sampleFolder('nan_log'));
    const dump = temporaryFolder();
    const { stdout } = await graphstep(folder, 'config', '--out', dump, '--steps', '0, 2-');
    fs.writeFileSync(path.join(folder, 'dump.json'), stdout);
    await start(folder, pythonPath(), ['train.py'], { MINDSPORE_DUMP_CONFIG: path.join(folder, 'dump.json') }).done;
    assert.deepEqual(openRun(dump).ranks[0]!.stepNumbers(), [0, 2, 3]);
  });

  for (const [sample, line, name] of [
    ['nan_log', 19, 'probs'],
    ['jit_layers', 37, 'r'],
  ] as const) {
    test(`Debug Eagerly lets a Python debugger stop inside ${sample}`, async () => {
      const folder = project(sampleFolder(sample));
      const launcher = path.resolve('recorder/eager.py');
      const report = `print("seen", float(${name}.sum()), ms.get_context("mode"))`;
      const commands = [
        `break ${path.join(folder, 'train.py')}:${line}`,
        'continue',
        `!${report}`,
        '!import os; os._exit(0)',
      ];
      const args = ['-u', '-m', 'pdb', ...commands.flatMap((command) => ['-c', command]), launcher, 'train.py'];
      const { stdout, stderr } = await start(folder, pythonPath(), args).done;
      const [, sum] = /seen (\S+) 1$/m.exec(stdout) ?? assert.fail(stdout + stderr);
      assertClose(sum!, eager(sample, line, name).sum);
    });
  }

  test('under Debug Eagerly an operator fails on its own line, and no warning is added', async () => {
    const folder = temporaryFolder();
    const lines = ['import mindspore as ms', 'y = ms.ops.gather(ms.Tensor([1.0]), ms.Tensor([7]), 0)', 'print(y)'];
    fs.writeFileSync(path.join(folder, 'late.py'), lines.join('\n'));
    const { stderr } = await start(folder, pythonPath(), [path.resolve('recorder/eager.py'), 'late.py']).done;
    assert.match(stderr, /late\.py", line 2/);
    assert.doesNotMatch(stderr, /deprecated/);
  });
});
