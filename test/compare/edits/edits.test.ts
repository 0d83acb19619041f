/** A few of the one-line edits that `run.ts` tries, one for each way in which a line is found. */
import assert from 'node:assert/strict';
import { describe, test, type TestContext } from 'node:test';
import path from 'node:path';
import { assertClose, connect } from '../../adapter/replay';
import { graphstep } from '../../record/support';
import { needs } from '../../support/requirements';
import { temporaryFolder } from '../../support/temporary-folder';
import { type Edit, type Script, FRAMEWORKS, textOf } from './edits';
import { tryEdit } from './trial';

const folder = temporaryFolder();

function editOf(script: Script, from: string, to?: string): Edit {
  const lines = textOf(script).split('\n');
  const index = lines.findIndex((line) => line.includes(from));
  const [before, framework] = [lines[index]!, FRAMEWORKS[script]];
  return { script, framework, kind: '', line: index + 1, before, after: to && before.replace(from, to) };
}

async function assertFound(name: string, edit: Edit, reason: RegExp): Promise<void> {
  const { verdict, said } = await tryEdit(edit, name, folder);
  assert.equal(verdict, 'right', said);
  assert.match(said, /^line \d+, certain/);
  assert.match(said, reason);
}

async function debug(t: TestContext, name: string) {
  const client = await connect(t);
  const [dump, baseline] = [name, 'cells'].map((one) => path.join(folder, one, 'out'));
  await client.request('launch', { dump, baseline, stopOnEntry: false });
  await client.request('setExceptionBreakpoints', { filters: ['diverges'] });
  return { client, stop: await client.move('configurationDone') };
}

describe('edits of a MindSpore script', needs('mindspore'), () => {
  test('a dropped residual is at its return, and base(x) is then what the baseline had as x', async (t) => {
    const edit = editOf('cells', 'return x + h', 'return h');
    await assertFound('residual', edit, /the returned value does not.*The baseline has: return x \+ h/);
    const { client, stop } = await debug(t, 'residual');
    assert.equal(stop.line, edit.line);
    const residual = Number(await client.evaluate('abs(x).max()', stop.frameId));
    assertClose(await client.evaluate('abs(h - base(h)).max()', stop.frameId), 0);
    await client.setBreakpoints(path.join(folder, 'residual/train.py'), [editOf('cells', 'self.norm(x)').line]);
    const { frameId } = await client.move('continue');
    assertClose(await client.evaluate('abs(x - base(x)).max()', frameId), residual);
  });

  test('a removed layer is at its line in the baseline', () =>
    assertFound('removed', editOf('cells', 'h = self.fc(h)'), /a line before this one: h = self.fc\(h\)/));

  test('a swapped concatenation is at its line', () =>
    assertFound('swapped', editOf('cells', '((x, h), 1)', '((h, x), 1)'), /The inputs agree, and both does not/));

  test('a stopped gradient is at its line', () =>
    assertFound('stopped', editOf('cells', '(weights, x)', '(weights, ops.stop_gradient(x))'), /gradients part/));

  test('the learning rate is named, with both values and the line of the optimizer', () =>
    assertFound('rate', editOf('cells', '0.05', '0.04'), /learning_rate of the Momentum.* 0.04 here and 0.05 in/));

  test('a change within the tolerance does not hide, unless the tolerance was widened', async () => {
    await assertFound('faint', editOf('cells', '1e-3', '1.01e-3'), /more than rounding.*epsilon of the LayerNorm/);
    const { status, stdout } = await graphstep(folder, 'compare', 'cells/out', 'faint/out', '--rtol', '1e-2');
    assert.equal(status, 0);
    assert.match(stdout, /Settings that differ:\n {2}epsilon/);
  });

  test('an edit that changes only the rounding is none', async () => {
    const edit = editOf('cells', 'h * self.scale', 'h * self.scale / 3.0 * 3.0');
    assert.equal((await tryEdit(edit, 'rounded', folder)).verdict, 'harmless');
  });
});
