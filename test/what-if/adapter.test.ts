/** What-if through the debug adapter. */
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import { openRun } from '../../analyzer/open';
import { splitAssignment } from '../../analyzer/what-if';
import { withWhatIf } from '../../extension/what-if/configuration';
import { assertClose, replay } from '../adapter/replay';
import { CLI, type DapClient } from '../support/dap-client';
import { unpackDump } from '../support/fixtures';
import { needs, pythonPath, tensorflowPythonPath } from '../support/requirements';
import { temporaryFolder } from '../support/temporary-folder';
import { areClose } from './support';
import { until } from '../tools/vscode-drive.mjs';

const AT_RETURN = [{ line: 21, condition: 'step == 2' }];

function fingerprint(folder: string): string {
  const hash = createHash('sha256');
  for (const name of fs.readdirSync(folder, { recursive: true, encoding: 'utf8' }).sort()) {
    const file = path.join(folder, name);
    hash.update(name).update(fs.statSync(file).isFile() ? fs.readFileSync(file) : '');
  }
  return hash.digest('hex');
}

/** Sends a request that changes the values, and waits for the stop that follows. */
async function change(client: DapClient, command: string, args?: object) {
  const [{ body }, response] = await Promise.all([client.next('stopped'), client.request(command, args)]);
  return { ...response, stop: await client.inspect(body) };
}
const type = (client: DapClient, expression: string) => change(client, 'evaluate', { expression, context: 'repl' });

test('assignments are told from comparisons and keywords', () => {
  assert.deepEqual(splitAssignment('h[h == 0] = x.max(axis=0)'), { target: 'h[h == 0]', value: 'x.max(axis=0)' });
  assert.deepEqual(splitAssignment('h **= 1 + 1'), { target: 'h', value: 'h ** (1 + 1)' });
  for (const text of ['h == 1', 'h <= 1', 'h.max(axis=0)', "d['a=b']"]) assert.equal(splitAssignment(text), undefined);
});

test('an untrusted workspace turns what-if off, whatever its launch configuration says', async (t) => {
  const chosen = async () => '/chosen/python';
  assert.equal(((await withWhatIf({}, true, chosen)) as any).python, '/chosen/python');
  const attributes = await withWhatIf({ whatIf: true }, false, chosen);
  const { client } = await replay(t, 'nan_log', AT_RETURN, attributes);
  await assert.rejects(client.evaluate('probs = 1', undefined, 'repl'), /What-if is off/);
});

test('what cannot be set is refused, and a missing interpreter is named', async (t) => {
  const { client } = await replay(t, 'nan_log', AT_RETURN, { python: path.join(temporaryFolder(), 'absent') });
  const refuses = (text: string, cause: RegExp) => assert.rejects(client.evaluate(text, undefined, 'repl'), cause);
  await refuses('step = 3', /step cannot be set/);
  await refuses('nothing = 3', /nothing is not defined/);
  await refuses('probs = (', /Syntax error/);
  await refuses('probs = 1', /needs a Python that has MindSpore, and ".*absent" failed: it does not exist/);
  assert.doesNotMatch(await client.evaluate('probs'), /what-if/);
});

test("the adapter's own ELECTRON_RUN_AS_NODE does not reach the user's Python", async (t) => {
  const python = path.join(temporaryFolder(), 'python');
  fs.writeFileSync(python, '#!/bin/sh\nenv > "$0.variables"\n', { mode: 0o755 });
  Object.assign(process.env, { ELECTRON_RUN_AS_NODE: '1', PASSED_ON: '1' });
  t.after(() => ['ELECTRON_RUN_AS_NODE', 'PASSED_ON'].forEach((name) => delete process.env[name]));
  const { client } = await replay(t, 'nan_log', AT_RETURN, { python });
  await assert.rejects(client.evaluate('probs = 1', undefined, 'repl'));
  const names = fs.readFileSync(`${python}.variables`, 'utf8').match(/^(ELECTRON_RUN_AS_NODE|PASSED_ON)(?==)/gm);
  assert.deepEqual(names, ['PASSED_ON']);
});

test('values are set, marked and cleared, and the dump stays as it was', needs('mindspore'), async (t) => {
  const [dump, cwd] = [unpackDump('nan_log', '2.10-debug'), temporaryFolder()];
  const before = fingerprint(dump);
  const { client } = await replay(t, 'nan_log', AT_RETURN, { dump, cwd, python: pythonPath() });
  const number = async (expression: string) => Number(await client.evaluate(expression));

  await t.test('from the console', async () => {
    const { result, stop } = await type(client, 'probs = clip(probs, 1e-7, 1)');
    assert.match(result, /^Returns [\d.]+ \(what-if; recorded nan\)$/m);
    assert.deepEqual([stop.line, stop.step], [21, 2]);
    assert.match(stop.description, /what-if/);
    assert.match(await client.evaluate('logp', stop.frameId, 'hover'), /min -16\.118.*\(what-if; recorded .*8 -Inf/);
    assert.doesNotMatch(await client.evaluate('logits'), /what-if/);
    assert.equal(await client.evaluate('isfinite(grad(self.fc1.weight)).all()'), 'True');
    assert.match(await client.evaluate('lt -f has_inf_or_nan', undefined, 'repl'), /^0 tensors/);
  });

  await t.test('a failed assignment keeps the earlier ones', async () => {
    await assert.rejects(client.evaluate('probs = hidden', undefined, 'repl'), /\(5, 8\), which does not fit \(5, 3\)/);
    assert.match(await client.evaluate('logp'), /what-if/);
  });

  await t.test('one request clears them', async () => {
    await change(client, 'graphstep/clearWhatIf');
    assert.doesNotMatch(await client.evaluate('logp'), /what-if/);
    assert.deepEqual(client.bodiesOf('graphstep/whatIf').at(-1), { assignments: [] });
  });

  await t.test('from the Variables and Watch views', async () => {
    const { stop } = await change(client, 'setExpression', { expression: 'probs', value: '0.25' });
    assertClose(await number('logp[4, 2]'), Math.log(0.25));
    const { probs } = await client.scope(stop.frameId, 'Locals');
    const row = (await client.variables(probs.variablesReference))[1];
    const next = await change(client, 'setVariable', {
      variablesReference: row.variablesReference,
      name: '[2]',
      value: '0.5',
    });
    assertClose(await number('logp[1, 2]'), Math.log(0.5));
    assertClose(await number('logp[1, 1]'), Math.log(0.25));
    const { scopes } = await client.request('scopes', { frameId: next.stop.frameId });
    const { variablesReference } = scopes.find(({ name }: any) => name === 'Parameters');
    await change(client, 'setVariable', { variablesReference, name: 'fc2.weight', value: '0' });
    assertClose(await number('logits[3, 1]'), await number('self.fc2.bias[1]'));
  });

  await t.test('from a .npy file, as NumPy may have saved it', async () => {
    const save = `import numpy as np
np.save("my p.npy", np.asfortranarray(np.arange(1, 16).reshape(5, 3) / 16).astype(">f8"))
np.save("objects.npy", np.array([{}]))`;
    execFileSync(pythonPath(), ['-c', save], { cwd });
    for (const value of ['np.load("my p.npy")', 'my p.npy']) {
      await change(client, 'graphstep/clearWhatIf');
      await type(client, `probs = ${value}`);
      assertClose(await number('logp[1, 2]'), Math.log(6 / 16));
    }
    await assert.rejects(client.evaluate('probs = objects.npy', undefined, 'repl'), /Cannot load .*objects\.npy/);
    await assert.rejects(client.evaluate('probs = none.npy', undefined, 'repl'), /There is no file .*none\.npy/);
  });

  await t.test('the NaN watchpoint and the trace see a NaN that only the what-if has', async () => {
    await change(client, 'graphstep/clearWhatIf');
    await client.move('graphstep/goToStep', { step: 1 });
    await type(client, 'probs[0, 0] = -1');
    assert.match((await type(client, 'trace')).result, /^Origin: Log at train\.py:19 \(step 1, forward\)/);
    await client.move('graphstep/goToStep', { step: 0 });
    await client.request('setExceptionBreakpoints', { filters: ['tensor_overflow'] });
    const stop = await client.move('continue');
    assert.deepEqual([stop.step, stop.line], [1, 19]);
    assert.match(stop.description, /what-if/);
  });

  assert.equal(fingerprint(dump), before);
});

test('an operator that fails its check stops the what-if', needs('mindspore'), async (t) => {
  // The recorded product is altered in the files at both ends of its edge, as a random operator's would differ.
  const dump = unpackDump('nan_log', '2.10-debug');
  const run = openRun(dump).ranks[0]!.step(1).calls[0]!.runs[0]!;
  const [product, mean] = ['Mul', 'ReduceMean'].map((name) => run.graph.nodes.find(({ type }) => type === name)!);
  for (const { file, offset } of [run.output({ node: product!, slot: 0 }), run.operand(mean!, 0)] as any[]) {
    const bytes = fs.readFileSync(file);
    bytes.writeFloatLE(7, offset);
    fs.writeFileSync(file, bytes);
  }
  const { client } = await replay(t, 'nan_log', [{ line: 21, condition: 'step == 1' }], { dump, python: pythonPath() });
  const { result, stop } = await type(client, 'probs = probs / 2');
  assert.match(
    result,
    /Stopped at Mul \(train\.py:20, .*\): running it on its recorded inputs does not give its recorded/,
  );
  assert.match(await client.evaluate('logp'), /what-if; recorded/);
  assert.match(await client.evaluate('picked', stop.frameId, 'hover'), /had to stop at .*Mul/);
});

/** Records a script, and gives what it printed and a function that types lines into its shell. */
function recordFresh(python: string, ...script: string[]) {
  const folder = path.join(temporaryFolder(), 'recording');
  const graphstep = (args: string[], input?: string) =>
    execFileSync(process.execPath, [CLI, args[0]!, '--python', python, ...args.slice(1)], {
      input,
      stdio: 'pipe',
    }).toString();
  const truth = JSON.parse(/^\{.*/m.exec(graphstep(['record', '--out', folder, ...script]))![0]);
  /** Gives the whole output, and what each of the `asked` expressions prints, as JSON. */
  const shell = (lines: string[], asked: string[]) => {
    const output = graphstep(['shell', folder], [...lines, ...asked].join('\n'));
    const answers = output.split(/^graphstep> .*\n/m).slice(-asked.length);
    return { output, answers: answers.map((text) => JSON.parse(text.replaceAll("'", '"'))) };
  };
  return { truth, shell };
}

// At level 1 the forward pass runs twice, with two draws.
for (const level of ['0', '1']) {
  test(
    `a what-if passes batch normalisation and dropout in step 0, at debug level ${level}`,
    needs('mindspore'),
    () => {
      const { truth, shell } = recordFresh(pythonPath(), 'test/what-if/dropout.py', level);
      const stop = ['goto 0', 'cont dropout.py:25'];
      const names = ['[w.name for w in self.trainable_params()]', '[n for n, w in self.parameters_and_names()]'];
      const values = ['tanh(n)', 'kept', 'self.fc2.weight'].map((name) => `${name}.flatten().tolist()`);
      const [trainable, all, , before] = shell(stop, [...names, ...values]).answers;
      assert.deepEqual([trainable, all], [truth.trainable, truth.all]);
      const state = level === '0' ? ['self.bn.moving_mean.tolist()'] : [];
      const { output, answers } = shell([...stop, 'h = h * h'], ['h.mean(0).tolist()', ...values, ...state]);
      const [mean, activations, kept, , moving] = answers;
      assert.ok(before.includes(0) && !areClose(kept, before));
      assert.ok(
        areClose(
          kept,
          activations.map((value, i) => (before[i] === 0 ? 0 : value / 0.75)),
        ),
      );
      assert.match(output, /Returns \S+ \(what-if; recorded/);
      if (level === '1') return assert.doesNotMatch(output, /is not in the dump|it is random/);
      assert.doesNotMatch(output, /Stopped/);
      // It starts from 0, and moves a tenth of the way.
      assert.ok(
        areClose(
          moving,
          mean.map((value) => value / 10),
        ),
      );
    },
  );
}

test("a gradient that the script applies itself is its weight's, in a what-if too", needs('tensorflow'), () => {
  const { truth, shell } = recordFresh(tensorflowPythonPath(), 'test/what-if/by_hand.py');
  const stop = ['goto 0', 'cont by_hand.py:21'];
  const gradients = ['[grad(each).flatten().tolist() for each in [w, v, b] + dense.trainable_weights]'];
  const edit = 'h = cumsum(sort(h @ h.T @ h), 1) * median(h)';
  for (const [lines, wanted] of [
    [stop, truth.recorded],
    [[...stop, edit], truth.edited],
  ]) {
    const [found] = shell(lines, gradients).answers;
    assert.equal(found.length, 5);
    for (const [i, gradient] of found.entries())
      assert.ok(areClose(gradient, wanted[i]), `${gradient} is not ${wanted[i]}`);
  }
});

test("a dump's operator names and attributes never become code", needs('mindspore'), async () => {
  const folder = temporaryFolder();
  const marker = path.join(temporaryFolder(), 'ran');
  const code = `__import__("pathlib").Path(${JSON.stringify(marker)}).touch()`;
  const tensor = {
    kind: 'inline',
    dtype: 'float32',
    shape: [1],
    bytes: Buffer.from(Float32Array.of(2).buffer).toString('base64'),
  };
  const request = (name: string, attributes = {}) =>
    JSON.stringify({
      kind: 'run',
      name,
      attributes,
      operands: [{ tensor }],
      results: [{}],
      overwrites: [],
      outputs: [],
    });
  const refused = [code, 'PyFunc', 'Custom', 'Print', 'StandardNormal', 'AllReduce', '__class__'];
  const input = [...refused.map((name) => request(name)), request('Neg', { func: code, [code]: 1 })].join('\n');
  const output = execFileSync(pythonPath(), ['-B', 'recorder/rerun.py', 'MindSpore', folder], { input, stdio: 'pipe' });
  const replies = output
    .toString()
    .trim()
    .split('\n')
    .slice(1)
    .map((line) => JSON.parse(line));
  for (const { error } of replies.slice(0, -1)) assert.match(error, /not known to depend on its operands alone/);
  assert.equal(replies.at(-1).result[0].dtype, 'float32');
  assert.deepEqual([replies.length, fs.existsSync(marker), fs.existsSync(folder)], [refused.length + 1, false, false]);
});

test('Python ends and its files go when the adapter is killed', needs('mindspore'), async (t) => {
  const [original, folder] = [process.env.TMPDIR, temporaryFolder()];
  const dump = unpackDump('nan_log', '2.10-debug');
  process.env.TMPDIR = folder;
  const { client } = await replay(t, 'nan_log', AT_RETURN, { dump, python: pythonPath() }).finally(() => {
    if (original === undefined) delete process.env.TMPDIR;
    else process.env.TMPDIR = original;
  });
  await type(client, 'probs = 0.5');
  const folders = () => fs.readdirSync(folder).filter((name) => name.startsWith('graphstep-what-if'));
  assert.equal(folders().length, 1);
  client.close = async () => {};
  client.process.kill('SIGKILL');
  await until('the what-if files to go', () => folders().length === 0, 60_000);
});
