import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { describe, test } from 'node:test';
import fc from 'fast-check';
import { explain } from '../../language-server/explain/explanation';
import { KNOWN_ERRORS } from '../../language-server/explain/known-errors';
import { toMarkdown } from '../../language-server/explain/report';
import { fuzz } from '../support/fuzz';
import { startServer } from './lsp-client';
import { fixture, FIXTURES, graphstep, project } from './support';

const explainText = (text: string, latest = false) => explain([{ text }], { roots: [FIXTURES], latest });
const MATMUL = fixture('errors/2.10.0/matmul_shape.txt');

/** For each program of `failures.py`: the lines at fault, its stage, and the check that finds it beforehand. */
const EXPECTED: Record<string, [number[], string, string?]> = {
  argument_count: [[92], 'compilation', 'GS111'],
  dataset_loader: [[106], 'data loading'],
  dtype: [[29], 'compilation'],
  gather_range: [[114], 'execution'],
  gather_range_pynative: [[114], 'execution'],
  jit_broadcast: [[137], 'compilation'],
  matmul_shape: [[29], 'compilation'],
  model_train: [[29], 'compilation'],
  type_join: [[66, 67], 'compilation', 'GS117'],
  undefined_member: [[52], 'compilation', 'GS113'],
  unsupported_statement: [[79], 'compilation', 'GS101'],
};
const REPORTS = ['2.0.0', '2.10.0'].flatMap((version) =>
  Object.keys(EXPECTED).map((name) => ({ name, text: fixture(`errors/${version}/${name}.txt`), version })),
);

const eachLine = (change: (line: string, i: number) => string) => (text: string) =>
  text.split('\n').map(change).join('\n');
const stamp = (i: number) => new Date(1_700_000_000_000 + i * 777).toISOString();
const NOISE: Record<string, (text: string) => string> = {
  'as printed': (text) => text,
  'colour codes': eachLine((line) => `\x1b[1;31m${line.replace(/\w+Error/, '$&\x1b[0m')}\x1b[0m`),
  'an ISO timestamp': eachLine((line, i) => `${stamp(i)} ${line}`),
  'a bracketed time, trimmed': eachLine((line, i) => `[${stamp(i).slice(11, 19)}] ${line}`.trimEnd()),
  'a syslog prefix': eachLine((line, i) => `Nov 14 ${stamp(i).slice(11, 19)} host python[81]: ${line}`),
  'seconds since the start': eachLine((line, i) => `[${(i * 0.77).toFixed(2).padStart(7)}] ${line}`),
  "mpirun's tags": eachLine((line) => `[1,3]<stderr>:${line}`),
  'other output around it': (text) => `epoch 1 loss: 0.3\nerror rate: 0.1\n${text}\n$ ls\ntrain.py\n`,
  'no-break spaces, as from a web page': (text) => text.replaceAll(' ', '\u00a0'),
  'CRLF and a BOM': (text) => `\ufeff${text.replaceAll('\n', '\r\n')}`,
};

function assertExplained(name: string, text: string, label: string): void {
  const [lines, stage, rule] = EXPECTED[name];
  const { location, failure, others } = explainText(text)!;
  assert.ok(lines.includes(location!.line), `${label} is on line ${location!.line}`);
  assert.deepEqual(
    [location!.file, location!.state, failure.stage, failure.rule, others.length, !!failure.nextStep],
    [path.join(FIXTURES, 'failures.py'), 'found', stage, rule, 0, true],
    label,
  );
}

describe('every real report lands on its line', () => {
  for (const [noise, spoil] of Object.entries(NOISE)) {
    test(noise, () =>
      REPORTS.forEach(({ name, text, version }) => assertExplained(name, spoil(text), `${version} ${name}`)),
    );
  }

  test('under any prefix of words and numbers', () => {
    const word = fc.stringMatching(/^[a-z[\]()|<>.*+-]{1,8}$/);
    fc.assert(
      fc.property(fc.constantFrom(...REPORTS), word, word, fc.boolean(), ({ name, text }, a, b, crlf) => {
        const spoiled = eachLine((line, i) => `${a}${i * 37}${b} ${line}${crlf ? '\r' : ''}`)(text);
        assertExplained(name, spoiled, name);
      }),
      fuzz(100),
    );
  });
});

test('any part of a report is read without a crash', () => {
  fc.assert(
    fc.property(fc.constantFrom(...REPORTS), fc.nat(3000), fc.nat(3000), ({ text }, start, length) => {
      const explanation = explainText(text.slice(start, start + length));
      assert.ok(!explanation || toMarkdown(explanation, () => 'here').startsWith('# '));
    }),
    fuzz(200),
  );
});

test('a selection of only the exception, or only its frames, is enough', () => {
  for (const start of ['ValueError', '# 0 In file']) {
    assert.equal(explainText(MATMUL.slice(MATMUL.lastIndexOf(start)))!.location!.line, 29);
  }
});

test("pytest's and a notebook's layouts are read", () => {
  const pytest =
    'failures.py:114: in gather_range\n    print(Lookup()(ones(3, 2), Tensor([[7, 0]], ms.int32)))\nE   RuntimeError: odd\n';
  const notebook = `${'-'.repeat(75)}\nKeyError    Traceback (most recent call last)\nFile ~/p/failures.py:99, in dtype()\n     98 def dtype()\n\nKeyError: 3\n`;
  assert.deepEqual(
    [pytest, notebook].map((text) => explainText(text)!.location!.line),
    [114, 99],
  );
});

test('a row of numbers that the script printed before the report does not stall it', () => {
  const row = (count: number) => Array.from({ length: count }, (_, i) => 100 + i).join(' ');
  const text = `${row(44)}\n${row(45)} ${MATMUL.slice(MATMUL.indexOf('Traceback (most'))}`;
  assert.equal(explainText(text)!.location!.line, 29);
});

test('a frame on line 0 is no place', () => {
  const text =
    'Traceback (most recent call last):\n  File "failures.py", line 3\n  File "tiny_net.py", line 0\nSyntaxError: odd';
  assert.equal(explainText(text)!.location!.line, 3);
});

test('a quoted line that itself holds a no-break space is still found', () => {
  const spoil = (text: string) => text.replaceAll('matmul(x, self.weight)', '$&  #\u00a0pasted');
  const roots = [project({ 'failures.py': spoil(fixture('failures.py')) })];
  assert.equal(explain([{ text: spoil(MATMUL) }], { roots })!.location!.state, 'found');
});

test('an unknown error still gets its location, and no cause', () => {
  const { location, failure } = explainText(MATMUL.replaceAll(/For 'MatMul'.*/g, 'Something new happened.'))!;
  assert.deepEqual([location!.line, failure.stage, failure.cause], [29, 'compilation', undefined]);
});

test('a message that only names an operator gets no cause', () => {
  for (const message of ["For 'MatMul', something new happened.", 'For primitive[MatMul], something new happened.']) {
    const { failure } = explainText(MATMUL.replaceAll(/For 'MatMul'.*/g, message))!;
    assert.deepEqual([failure.message, failure.cause, failure.nextStep], [message, undefined, undefined]);
  }
});

test('every known message is told from the others', () => {
  const wrong = KNOWN_ERRORS.flatMap(({ fragments = [], cause }) =>
    fragments.filter(
      (fragment) => explainText(`RuntimeError: ${fragment.replaceAll('…', 'x')}`)!.failure.cause !== cause,
    ),
  );
  assert.deepEqual(wrong, []);
});

test("a terminal's last run is the one explained", () => {
  assert.equal(
    explainText(`${MATMUL}\n$ python failures.py\n${fixture('errors/2.0.0/type_join.txt')}`, true)!.location!.line,
    66,
  );
});

test('the line is followed when the file has grown, and doubted when it has changed', () => {
  const at = (source: string) =>
    explain([{ text: MATMUL }], { roots: [project({ 'src/failures.py': source })] })!.location!;
  const grown = at(`\n\n${fixture('failures.py')}`);
  assert.deepEqual([grown.line, grown.column, grown.endColumn, grown.state], [31, 16, 43, 'found']);
  assert.equal(at(fixture('failures.py').replace('self.matmul(x, ', 'self.matmul(x.T, ')).state, 'changed');
});

test("analyze_fail.ir gives the inputs of its own failure, and of no other's", () => {
  for (const { name, version, text } of REPORTS) {
    const { operator } = explain([{ text, file: path.join(FIXTURES, 'errors', version, 'log') }], { roots: [] })!;
    assert.deepEqual(
      operator?.inputs,
      name === 'matmul_shape' ? ['float32 (4, 3)', 'float32 (8, 2)'] : undefined,
      name,
    );
  }
});

describe('logs of many ranks', () => {
  test('the real error is found among the follow-on ones', () => {
    const { stdout, status } = graphstep(FIXTURES, ['explain', 'ranks', '--json']);
    const { error, others } = JSON.parse(stdout);
    assert.deepEqual(
      [status, error.rank, error.category, error.location.file, error.location.line],
      [1, 1, 'execution', 'two_ranks.py', 22],
    );
    assert.deepEqual(
      others.map(({ followsOn, category }: any) => [followsOn, category]),
      [[true, 'parallel']],
    );
  });

  test('records are filtered by level and module, in order of time', () => {
    const records = (...args: string[]) =>
      JSON.parse(graphstep(FIXTURES, ['explain', 'ranks', '--json', ...args]).stdout).records;
    assert.deepEqual(
      records('--level', 'ERROR').map(({ module }: any) => module),
      ['DISTRIBUTED', 'DISTRIBUTED'],
    );
    const device = records('--module', 'device');
    const written = ['worker_0', 'worker_1'].flatMap((name) =>
      fixture(`ranks/${name}.log`).match(/^\[\w+\] DEVICE/gm)!,
    );
    assert.equal(device.length, written.length);
    assert.deepEqual(
      device,
      device.toSorted((a: any, b: any) => a.time.localeCompare(b.time)),
    );
  });

  /** Synthetic: these need Ascend hardware. */
  const record = (pid: number, second: number, text: string) =>
    `[ERROR] DEVICE(${pid},7f,python):2026-01-01-10:00:${second}.000.000 [a.cc:1] Run] ${text}\n`;
  const WAITED = `${record(1, 10, 'EI0002: The wait execution of the Notify register times out.')}RuntimeError: Run task error!\n`;
  const KERNEL =
    'EZ9999: Aicore kernel execute failed. Dump node (Default/block-Gain/Mul-op0) task error input/output data';
  const FAILED = `${record(2, 20, KERNEL)}RuntimeError: Run task error!\n`;
  const LATER = record(3, 30, 'Out of Memory');

  test('a synthetic Ascend job, in one file or in many, is traced to the node that failed', () => {
    const root = project({
      'many/rank_0/logs/mindspore.log': WAITED,
      'many/rank_1/logs/mindspore.log': LATER,
      'many/rank_2/logs/mindspore.log': FAILED,
      'one.log': WAITED + FAILED + LATER,
      'tiny_net.py': fixture('tiny_net.py'),
      'ir/graph_build_0_0132.ir': fixture('ir/2.10.0/graph_build_0_0132.ir'),
    });
    for (const logs of ['many', 'one.log']) {
      const { error, others } = JSON.parse(graphstep(root, ['explain', logs, '--json']).stdout);
      assert.deepEqual(
        [error.cause, error.location.file, error.location.line],
        ['A kernel failed on the inputs that it was given.', 'tiny_net.py', 15],
      );
      assert.deepEqual(
        others.map(({ followsOn }: any) => followsOn),
        [false, true],
      );
    }
  });
});

test('graphstep explain folds the C++ stack, reads a pipe, lists RDR files and names what it cannot read', () => {
  const wide = graphstep(FIXTURES, ['explain', '-'], Buffer.from(MATMUL, 'utf16le').toString('latin1'));
  assert.deepEqual([wide.status, /Standard input cannot be read: it is not UTF-8/.test(wide.stderr)], [2, true]);
  const folded = graphstep(FIXTURES, ['explain', '-'], MATMUL).stdout;
  assert.match(folded, /Where: failures.py:29.*C\+\+ Call Stack: folded/s);
  assert.doesNotMatch(folded, /matmul\.cc/);
  assert.match(graphstep(FIXTURES, ['explain', '-', '--full'], MATMUL).stdout, /matmul\.cc:78/);
  assert.match(graphstep(FIXTURES, ['explain', 'rdr']).stdout, /00_parse.*graph as text\n.*execution order/s);
  const root = project({ 'clean.log': 'epoch 1\n', 'wide.log': Buffer.from(MATMUL, 'utf16le'), 'huge.log': '' });
  fs.truncateSync(path.join(root, 'huge.log'), 257 << 20);
  const outcomes = ['clean.log', 'wide.log', 'huge.log'].map((name) => graphstep(root, ['explain', name]));
  assert.deepEqual(
    outcomes.map(({ status }) => status),
    [0, 2, 2],
  );
  assert.match(outcomes[1].stderr + outcomes[2].stderr, /not UTF-8 text.*larger than 256 MiB/s);
});

test('the shapes follow the whole line, also where the failed call is only a part of it', async (t) => {
  const call = 'self.matmul(x, self.weight)';
  const longer = (text: string) => text.replaceAll(`return ${call}`, `return ${call} * 2`);
  const root = project({
    'failures.py': longer(fixture('failures.py')),
    'run.log': longer(MATMUL),
    'rank_0/om/analyze_fail.ir': longer(fixture('errors/2.10.0/analyze_fail.ir')),
  });
  const client = await startServer(root, { checks: { enabled: false } });
  t.after(() => client.stop());
  await client.request('graphstep/explain', { source: { paths: [path.join(root, 'run.log')] } });
  await client.open('failures.py');
  const range = { start: { line: 0, character: 0 }, end: { line: 100, character: 0 } };
  const [{ position }] = await client.ask('inlayHint', 'failures.py', 1, 1, { range });
  assert.deepEqual(position, { line: 28, character: `        return ${call} * 2`.length });
});

test('over LSP the line gets a diagnostic and its input shapes, until it is edited', async (t) => {
  const source = fixture('failures.py');
  const root = project({
    'failures.py': source,
    'run.log': MATMUL,
    'rank_0/om/analyze_fail.ir': fixture('errors/2.10.0/analyze_fail.ir'),
  });
  const client = await startServer(root, { checks: { enabled: false } });
  t.after(() => client.stop());
  const { report } = await client.request('graphstep/explain', { source: { paths: [path.join(root, 'run.log')] } });
  assert.match(report, /<details><summary>C\+\+ Call Stack/);
  await client.open('failures.py');
  const hintsUpTo = (line: number) =>
    client.ask('inlayHint', 'failures.py', 1, 1, {
      range: { start: { line: 0, character: 0 }, end: { line, character: 0 } },
    });
  const [hint] = await hintsUpTo(100);
  assert.deepEqual(await hintsUpTo(10), []);
  assert.deepEqual([hint.position.line, hint.label], [28, 'matmul got float32 (4, 3), float32 (8, 2)']);
  const [{ range, code, relatedInformation }] = await client.diagnostics('failures.py', 1);
  assert.deepEqual(
    [range, code],
    [{ start: { line: 28, character: 15 }, end: { line: 28, character: 42 } }, 'compilation'],
  );
  assert.deepEqual(
    relatedInformation!.map(({ location }) => location.range.start.line),
    [37, 28],
  );
  await client.edit('failures.py', `${source}\n`);
  await client.diagnostics('failures.py', 0);
});
