/** The console's commands, through `graphstep shell` and the Debug Console. Values are checked against the eager run. */
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import { assertClose, assertDescribes, eager, replay } from '../adapter/replay';
import { CLI } from '../support/dap-client';
import { sampleFolder, unpackDump } from '../support/fixtures';
import { needs, pythonPath } from '../support/requirements';
import { temporaryFolder } from '../support/temporary-folder';

const dump = unpackDump('nan_log', '2.10-debug');

/** `outputs` has what each command printed. */
function shell(
  script: string[] | string,
  { folder = dump, sample = 'nan_log', cwd = '.', options = [] as string[] } = {},
) {
  const input = Array.isArray(script) ? script.join('\n') : script;
  const args = [CLI, 'shell', folder, '--source-root', sampleFolder(sample), ...options];
  const { stdout, stderr, status } = spawnSync(process.execPath, args, { input, cwd, encoding: 'utf8' });
  return {
    outputs: stdout
      .split(/^graphstep> .*\n/m)
      .slice(1)
      .map((text) => text.trimEnd()),
    stderr,
    status,
  };
}

const namesIn = (listing: string) => [...listing.matchAll(/([^\s/]+:\d+)$/gm)].map(([, name]) => name);

test('tensors are listed, filtered and sorted', () => {
  const { outputs, status } = shell([
    'lt -t Log|Soft',
    'list_tensors --op_type_filter=Log|Soft -s op_type',
    'lt -n fc2 -s dump_size -r',
    'lt -f has_inf_or_nan',
    'lt -f x.shape == (5, 3) and x.min() >= 0 and abs(x.sum() - 5) < 1e-3 -n Default',
  ]);
  assert.equal(status, 0);
  assert.deepEqual(namesIn(outputs[0]!), ['Softmax-op0:0', 'Log-op0:0']);
  assert.match(outputs[0]!, /Log +float32 \(5, 3\) +60 +train\.py:19/);
  assert.deepEqual(namesIn(outputs[1]!), ['Log-op0:0', 'Softmax-op0:0']);
  assert.deepEqual(namesIn(outputs[2]!), ['fc2.weight:0', 'fc2.bias:0']);
  assert.match(outputs[3]!, /^0 tensors/);
  assert.deepEqual(namesIn(outputs[4]!), ['Softmax-op0:0']);
});

test('run goes by steps, or until a filter passes', () => {
  const { outputs } = shell([
    'run -t 2',
    'pt probs',
    'run -f has_inf_or_nan',
    'r -f has_inf_or_nan',
    'run',
    'goto 0',
    'run -f "abs(x).max() > 500"',
    'goto 0',
    'run -f has_inf_or_nan -fenn .*Log',
    'goto 0',
    'run -f has_inf_or_nan -t 2',
    'trace',
  ]);
  assert.match(outputs[0]!, /^At step 1, forward\n +train\.py:21/);
  assertDescribes(outputs[1]!, eager('nan_log', 19, 'probs', 1));
  assert.match(outputs[2]!, /At step 2, forward: .*Log-op0\n +train\.py:19/);
  assert.match(outputs[3]!, /At step 3/);
  assert.match(outputs[4]!, /ends with step 3/);
  assert.match(outputs[6]!, /in step 2[^]*At step 2/);
  assert.match(outputs[8]!, /At step 2, forward: .*Mul-op0/);
  assert.match(outputs[10]!, /^No tensor passes has_inf_or_nan in the 2 steps/);
  assert.match(outputs[11]!, /^Origin: Log at train\.py:19 \(step 2, forward\)/);
});

test('run -n goes on to the start of the step after', () => {
  const { outputs, stderr } = shell(['run -n', 'run', 'run -n', 'run -n', 'goto 0', 'run -n -t 2', 'run -n -f x > 0']);
  assert.match(outputs[0]!, /^At step 1, forward\n +train\.py:16/);
  assert.match(outputs[1]!, /^At step 1, forward\n +train\.py:21/);
  assert.match(outputs[2]!, /^At step 3, forward\n +train\.py:16/);
  assert.match(outputs[3]!, /^The recording ends after 1 step\.\nAt step 3, forward\n +train\.py:21/);
  assert.match(outputs[5]!, /^At step 2, forward\n +train\.py:16/);
  assert.match(stderr, /line 7: Give either -n or -f/);
});

test('output goes to a file after >, and a comparison stays one', () => {
  const cwd = temporaryFolder();
  const { outputs, stderr } = shell(
    [
      'lt -f x.max() > 1',
      'lt -f x.max() > 1 > large.txt',
      'ev `Log-op0`.sum() >"the sum"',
      'ev 2 > 1.5',
      'ev 1 > self.out',
      `ri > ${dump}/info.txt`,
      'ri > absent/info.txt',
    ],
    { cwd },
  );
  const written = (name: string) => fs.readFileSync(path.join(cwd, name), 'utf8');
  assert.match(outputs[1]!, /^Wrote the output to .*large\.txt$/);
  assert.equal(written('large.txt'), `${outputs[0]}\n`);
  assertClose(written('the sum'), eager('nan_log', 20, 'logp', 0).sum);
  assert.equal(outputs[3], 'True');
  assert.deepEqual(fs.readdirSync(cwd).sort(), ['large.txt', 'the sum']);
  assert.match(stderr, /line 6: .*inside the dump[^]*line 7: Cannot write .*absent/);
});

test('a dump that says only whether a tensor is finite passes has_inf_or_nan, and is given no shape', () => {
  const sample = 'tensorflow/nan_loss';
  const folder = unpackDump(sample, '2.19-curt_health');
  const { outputs } = shell(['run -f has_inf_or_nan', 'pt Log -s'], { sample, folder });
  assert.deepEqual(
    [1, 2].map((step) => eager(sample, 33, 'log_probs', step).sum === '-inf'),
    [false, true],
  );
  assert.match(outputs[0]!, /^At step 2, forward: Log\n +train\.py:32/m);
  assert.match(outputs[0]!, /^Log +tensor +\? +train\.py:32/m);
  assert.doesNotMatch(outputs[1]!.split('\n').at(-1)!, /\d/);
});

test('after a restart, run begins with the first step again', async (t) => {
  const { client } = await replay(t, 'nan_log', [], { stopOnEntry: true });
  const run = async () => (await client.move('evaluate', { expression: 'run', context: 'repl' })).step;
  assert.equal(await run(), 0);
  await client.move('restart');
  assert.equal(await run(), 0);
});

test('tensors are printed, sliced, evaluated and saved', () => {
  const cwd = temporaryFolder();
  const { outputs, stderr } = shell(
    [
      'pt Default/network-Classifier/Log-op0:0',
      'ev np.sum(`Log-op0:0`)',
      'pt Log-op0[1, :2]',
      'pt ReLU-op0:0 -a -w hidden.npy',
      'goto 2',
      'pt Log-op0:0 -s -r [[-inf, -1000], [1, 2]]',
      `pt x -w ${dump}/x.npy`,
    ],
    { cwd },
  );
  const logp = eager('nan_log', 20, 'logp', 0);
  assertDescribes(outputs[0]!, logp);
  assertClose(outputs[1]!, logp.sum);
  assert.match(outputs[2]!, /^float32 \(2,\)/);
  assert.match(outputs[3]!, /^\[4, 0\]( +\S+){8}$/m);
  assert.equal(fs.statSync(path.join(cwd, 'hidden.npy')).size, 128 + 5 * 8 * 4);
  assert.match(outputs[5]!, /nan +-inf.*std\n0 +8 [^]*: 8 of 15 elements\n.*: 0 of 15/);
  assert.equal(outputs[5]!.match(/\*-inf\*/g)!.length, 8);
  assert.match(stderr, /inside the dump/);
});

test('nodes show their neighbours and their lines', () => {
  const { outputs } = shell([
    'ni Log-op0 -a -d -t',
    'li -r -t Log-op0',
    'li -d 2 Log-op0',
    'lo -r Neg-op0',
    'lo Softmax-op0',
    'ps train.py -b 19 -t',
    'ls',
  ]);
  assert.match(
    outputs[0]!,
    /Line: train\.py:19\n +1 input:\n +\[Softmax\][^]*base: -1[^]*Slot 0: float32[^]*logp = ops\.log/,
  );
  assert.match(outputs[1]!, /\(7\) \[Parameter\] fc1\.weight:0/);
  assert.match(outputs[2]!, /\(2\) .*BiasAdd-op0:0 \.\.\./);
  assert.match(outputs[3]!, /None/);
  assert.match(outputs[4]!, /Log-op0\n.*Grad_Log/);
  assert.match(outputs[5]!, /^ +19 +logp = ops\.log\(probs\)\n +\| .*Log-op0:0/);
  assert.match(outputs[6]!, /\d+ +\d+ +.*train\.py/);
});

test('the stepper moves by operators and lines', () => {
  const { outputs } = shell([
    'cont fc2-Dense/MatMul-op0',
    'step',
    's -t 1',
    'cont Log-op0',
    'list_sorted_nodes',
    'c train.py:17',
    'next',
    'logits',
    'ev step',
  ]);
  outputs.shift();
  assert.match(outputs[0]!, /fc2-Dense\/BiasAdd-op0/);
  assertDescribes(outputs[1]!.split(':0 = ')[1]!, eager('nan_log', 19, 'probs', 0));
  assert.match(outputs[3]!, /^--> +\d+ +train\.py:19 .*Log-op0$/m);
  assert.match(outputs[5]!, /train\.py:18/);
  assertDescribes(outputs[6]!, eager('nan_log', 18, 'logits', 0));
  assert.equal(outputs[7], '0');
});

test('a tensor in a loop is chosen by its turn', () => {
  const options = { folder: unpackDump('control_flow', '2.10-debug'), sample: 'control_flow' };
  const name = /(\S+)$/.exec(shell(['lt -t Mul'], options).outputs[0]!)![1];
  const { outputs, stderr } = shell([`pt ${name}`, `pt ${name} -n 1`], options);
  assert.match(stderr, /has 3 values in this step/);
  assertDescribes(outputs[1]!, eager('control_flow', 19, 'r', 1));
});

test('a damaged tensor never passes for a clean one', () => {
  const folder = unpackDump('nan_log', '2.10-debug');
  const step = path.join(folder, 'rank_0/Net/0/0');
  for (const name of fs.readdirSync(step).filter((name) => /^Neg\./.test(name)))
    fs.truncateSync(path.join(step, name), 20);
  assert.match(
    shell(['lt -f has_inf_or_nan'], { folder }).outputs[0]!,
    /could not be tested on 1 of them, such as .*Neg/,
  );
});

test('a script may have a byte order mark, CRLF and comments, and goes on after mistakes', () => {
  const mistakes = [
    'lst x',
    'pt',
    'pt Nope-op0',
    'lt -z',
    'lt -n (',
    'run -t many',
    'lt -f y > 1',
    'goto 99',
    'help me',
  ];
  const { outputs, stderr, status } = shell(
    `\uFEFFhelp pt\r\n# note\r\n\r\n${mistakes.join('\r\n')}\r\nhelp\r\nexit\r\nri\r\n`,
  );
  assert.equal(status, 2);
  assert.match(outputs[0]!, /-s, --numeric_summary/);
  assert.deepEqual(
    stderr.match(/(?<=^graphstep: line )\d+/gm)!.map(Number),
    mistakes.map((_, i) => i + 4),
  );
  assert.doesNotMatch(stderr, /Internal/);
  assert.match(outputs.at(-1)!, /list_tensors, lt/);
});

test('inject runs what follows again', needs('mindspore'), () => {
  const script = ['goto 2', 'inject_value Softmax-op0:0 0.5', 'pt Log-op0:0[0, 0]', 'clear', 'pt Log-op0:0[0, 0]'];
  const { outputs, status } = shell(script, { options: ['--python', pythonPath()] });
  assert.equal(status, 0);
  assert.match(outputs[1]!, /^Softmax-op0:0 = .*what-if/);
  assertClose(outputs[2]!, Math.log(0.5));
  assert.equal(outputs[4], '-inf');
});

test('the Debug Console has the same commands, and variables keep their names', async (t) => {
  const { client, stop } = await replay(t, 'reuse', [18]);
  const type = (text: string) => client.evaluate(text, undefined, 'repl');
  assertDescribes(await type('h'), eager('reuse', 18, 'h', 0));
  assert.equal(await type('step - 1'), '-1');
  assert.equal(await type('h @ ones((h.shape[-1], 2)) is None'), 'False');
  await assert.rejects(type('s @ s.T'), /s is not defined here/);
  assert.match(await type('h lt'), /^list_tensors/);
  assert.equal(await type('`Softmax-op0`.shape'), '(4, 3)');
  const completions = async (text: string) =>
    (await client.request('completions', { frameId: stop.frameId, text, column: text.length + 1 })).targets.map(
      ({ label }: any) => label,
    );
  assert.ok((await completions('list_t')).includes('list_tensors'));
  assert.deepEqual(await completions('pt Softm'), ['Softmax-op0:0']);
  assert.deepEqual(await completions('run -f has_'), ['has_inf_or_nan']);
  assert.deepEqual(await completions('li --rec'), ['--recursive']);
  assert.equal((await client.move('evaluate', { expression: 'run -t 2', context: 'repl' })).step, 1);
});

// Python's standard library makes the terminal.
test('a terminal has completion, paging, and history that lasts', needs('mindspore'), () => {
  const env = { ...process.env, XDG_STATE_HOME: temporaryFolder(), TERM: 'xterm' };
  const converse = (exchanges: [expect: string, send: string][]) => {
    const args = ['test/console/terminal.py', JSON.stringify(exchanges), process.execPath, CLI, 'shell', dump];
    const { stdout, status } = spawnSync(pythonPath(), args, { env, encoding: 'utf8' });
    assert.equal(status, 0, stdout);
    return stdout;
  };
  const first = converse([
    ['graphstep> ', 'list_te'],
    ['list_te', '\t'],
    ['nsors', '\r'],
    ['more: Space', 'q'],
    ['graphstep> ', 'half a line\x03'],
    ['graphstep> ', 'ev 6 * 7\r'],
    ['42', ''],
    ['graphstep> ', '\x04'],
  ]);
  assert.doesNotMatch(first, /ApplyMomentum/);
  converse([
    ['graphstep> ', '\x1b[A\r'],
    ['42', ''],
    ['graphstep> ', 'exit\r'],
  ]);
});
