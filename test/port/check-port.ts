/** Records a port's reference once, and compares the port, and its faulty variants, with it. */
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { once } from '../../analyzer/common/collections';
import { start } from '../record/support';
import { CLI } from '../support/dap-client';
import { librariesPath, pythonPath, tensorflowPythonPath, torchPath } from '../support/requirements';
import { temporaryFolder } from '../support/temporary-folder';
import { type Fault, PORTS } from './ports';

interface Found {
  file: string;
  line: number;
  reason: string;
  certain: boolean;
  baseline: { file: string | null; line: number | null };
}

const runCli = (cwd: string, args: string[], env?: object) => start(cwd, process.execPath, [CLI, ...args], env).done;

export function portOf(name: string) {
  const folder = once(() => {
    const copy = temporaryFolder();
    fs.cpSync(path.join(__dirname, name), copy, { recursive: true });
    return copy;
  });
  const env = once(() => (name === 'resnet' ? { PYTHONPATH: librariesPath('mindspore') } : {}));
  const reference = once(async () => {
    const python = PORTS[name]!.reference === 'torch' ? torchPath() : tensorflowPythonPath();
    const { status, stderr } = await runCli(folder(), [
      'record',
      '--eager',
      '--python',
      python,
      '--out',
      'ref',
      'reference.py',
    ]);
    assert.equal(status, 0, stderr);
  });
  let count = 0;

  async function record(edits: readonly Fault['edit'][], options: string[] = []) {
    await reference();
    const out = `port${count++}`;
    let text = fs.readFileSync(path.join(folder(), 'train.py'), 'utf8');
    for (const [from, to] of edits) {
      assert.ok(text.includes(from), from);
      text = text.replaceAll(from, to);
    }
    fs.mkdirSync(path.join(folder(), out));
    fs.writeFileSync(path.join(folder(), out, 'train.py'), text);
    const args = [
      'record',
      '--feed-from',
      'ref',
      ...options,
      '--python',
      pythonPath(),
      '--out',
      `${out}/run`,
      `${out}/train.py`,
    ];
    return { dump: `${out}/run`, ...(await runCli(folder(), args, env())) };
  }

  async function compare(edits: readonly Fault['edit'][], options?: string[]) {
    const { dump, status: recorded, stderr } = await record(edits, options);
    assert.equal(recorded, 0, stderr);
    const { status, stdout, stderr: said } = await runCli(folder(), ['compare', '--json', 'ref', dump]);
    assert.ok(stdout, said);
    const { firstDivergence, otherDivergences, gaps } = JSON.parse(stdout) as {
      firstDivergence?: Found;
      otherDivergences: Found[];
      gaps: string[];
    };
    const found = [firstDivergence ?? [], otherDivergences].flat().map((one) => ({
      ...one,
      code: one.file ? fs.readFileSync(one.file, 'utf8').split('\n')[one.line - 1]!.trim() : '',
    }));
    return {
      dump,
      status,
      found,
      gaps,
      text: [...found.map(({ code, reason, certain }) => `${code}\n    ${certain} ${reason}`), ...gaps].join('\n'),
    };
  }

  return {
    folder,
    record,
    compare,
    async assertFaithful() {
      const result = await compare([]);
      assert.equal(result.status, 0, result.text);
      return result;
    },
    async assertFinds(faults: readonly Fault[]) {
      const result = await compare(faults.map(({ edit }) => edit));
      const { status, found, text } = result;
      assert.equal(status, 1, text);
      for (const { edit, at = edit[1], says } of faults) {
        const one = found.find(({ code }) => code.includes(at));
        assert.ok(one, `nothing at ${at}:\n${text}`);
        if (says) assert.match(one.reason, says);
      }
      assert.equal(found.length, faults.length, text);
      return result;
    },
  };
}
