import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { describe, test } from 'node:test';
import fc from 'fast-check';
import { loadTreeSitter } from '../../analyzer/python/parse';
import type { LintSettings } from '../../language-server/lint/assumptions';
import { RULES } from '../../language-server/lint/catalogue';
import { Linter } from '../../language-server/lint/linter';
import { detectVersion } from '../../language-server/lint/version';
import { reparse } from '../../analyzer/python/reparse';
import { findAll, parseTree, type Tree } from '../../analyzer/python/tree';
import { Workspace } from '../../language-server/workspace';
import { fuzz } from '../support/fuzz';
import { score, SETTINGS } from './observed';
import { fixture, project } from './support';

const IMPORTS = 'import mindspore as ms, numpy as np; from mindspore import Tensor, nn, ops\n';
const root = project({});

async function check(text: string, settings: LintSettings = {}) {
  const workspace = new Workspace([root], await loadTreeSitter());
  const file = path.join(root, 'net.py');
  workspace.edit(file, text);
  return new Linter(workspace, { version: '2.10', ...settings }).check([file]);
}

const codes = async (text: string, settings?: LintSettings) =>
  (await check(IMPORTS + text, settings)).findings.map(({ code }) => code as string);

describe('against what MindSpore did', () => {
  for (const version of ['2.10.0', '2.0.0']) {
    for (const setting of SETTINGS.filter((name) => name !== 'strict' || version !== '2.0.0')) {
      test(`${version}, ${setting}`, async (t) => {
        const [main, edge] = [await score('main', version, setting), await score('edge', version, setting)];
        t.diagnostic(JSON.stringify({ main, edge }));
        assert.deepEqual([...main.falseErrors, ...edge.falseErrors], []);
        assert.ok(main.failing > 40 && main.missed.length <= 0.1 * main.failing, main.missed.join());
        assert.ok(edge.missed.length <= 0.15 * edge.failing, edge.missed.join());
        // PyNative rejects this case, so it differs only by working.
        assert.deepEqual(main.unwarned, ['gs130_int32_good']);
      });
    }
  }
});

test("each rule's page shows code that is reported, and code that is not", async () => {
  const wrong = [];
  for (const [code, name] of Object.entries(RULES)) {
    const page = fs.readFileSync(`docs/rules/${code}.md`, 'utf8');
    assert.ok(page.startsWith(`# ${code}: ${name}\n`));
    const settings = { version: /Reported on (\S+)/.exec(page)![1], mode: 'graph' } as const;
    const [bad, good] = [...page.matchAll(/```python\n(.*?)```/gs)].map(([, text]) => text);
    if (!(await codes(bad, settings)).includes(code)) wrong.push(`${code} is not reported`);
    const { findings } = await check(IMPORTS + good, settings);
    if (findings.some((found) => found.code === code || found.severity === 'error')) wrong.push(`${code} is not fixed`);
  }
  assert.deepEqual(wrong, []);
});

describe('only compiled code is checked', () => {
  const CELL = 'class Net(nn.Cell):\n    def construct(self, x):\n        del x\n';
  const EAGER = (body: string) => CELL.replace('del x', body);
  const BODY = 'def f(x):\n    del x\n';
  const cases: [string, string, string[], LintSettings?][] = [
    ['a Cell in the default mode', CELL, []],
    ['an undefined name in an eager Cell', EAGER('return torch.relu(x)'), ['GS135']],
    ['the same on a line that may not run', EAGER('return torch.relu(x) if x.ndim else x'), []],
    ['the same where it is caught', EAGER('try: return torch.relu(x)\n        except NameError: return x'), []],
    ['set_data in an eager Cell', EAGER('return ms.Parameter(x).set_data(x)'), []],
    ['a Cell in the default mode of 1.8', `${CELL}        return 1\n`, ['GS101'], { version: '1.8' }],
    ['a Cell under the setting', CELL, ['GS101'], { mode: 'graph' }],
    ['the source beats the setting', `ms.set_context(mode=ms.PYNATIVE_MODE)\n${CELL}`, [], { mode: 'graph' }],
    ['mode 0', `ms.context.set_context(mode=0)\n${CELL}`, ['GS101']],
    ['an alias of jit', `from mindspore import jit as fast\n@fast\n${BODY}`, ['GS101']],
    ["another library's jit", `from numba import jit\n@jit\n${BODY}`, []],
    ['the call form', `${BODY}g = ms.jit(f)\n`, ['GS101']],
    ['MS_JIT=0', `import os\nos.environ['MS_JIT'] = '0'\n@ms.jit\n${BODY}`, []],
    ['a constexpr', `@ops.constexpr\n${BODY}@ms.jit\ndef g(x):\n    return f(1)\n`, []],
    ['a loop over nothing', '@ms.jit\ndef f(x):\n    for _ in ():\n        f(x, x)\n', []],
    [
      "an operator's own __call__",
      'class Op(ops.Primitive):\n    def __call__(self): pass\nop = Op("Add")\n@ms.jit\ndef f(x):\n    return op(x, x)\n',
      [],
    ],
    ['a small function', '@ms.jit\ndef f(x):\n    return x + 1\n', []],
    ['a silenced line', '@ms.jit\ndef f(x):\n    del x  # graphstep: ignore[GS101]\n', []],
    ['another code silenced', '@ms.jit\ndef f(x):\n    del x  # noqa: GS102\n', ['GS101']],
    ['a silenced file', `# graphstep: ignore-file\n@ms.jit\n${BODY}`, []],
    ['a set in an f-string', '@ms.jit\ndef f(x):\n    print(f"{f\'{len({1})}\'}")\n', ['GS102']],
  ];
  for (const [name, text, expected, settings] of cases) {
    test(name, async () => assert.deepEqual(await codes(text, settings), expected));
  }

  test('a mode chosen at run time gives a warning', async () => {
    const { findings } = await check(`${IMPORTS}ms.set_context(mode=args.mode)\n${CELL}`);
    assert.deepEqual(
      findings.map(({ severity }) => severity),
      ['warning'],
    );
  });
});

test('a network that plain Python changes after building it gets no error', async () => {
  const { findings } = await check(fs.readFileSync('test/language/altered_networks.py', 'utf8'));
  assert.deepEqual(
    findings.map(({ line, message }) => `${line}: ${message}`),
    [],
  );
});

describe('the version of a project', () => {
  const cases: [Record<string, string>, string | undefined][] = [
    [{ 'requirements.txt': 'mindspore~=2.2.0\n' }, '2.2'],
    [{ 'requirements.txt': 'mindspore~=2.0\n' }, undefined],
    [{ 'environment.yml': '- mindspore=2.3\r\n', '.venv': 'name\n' }, '2.3'],
    [{ '.venv/lib/python3.9/site-packages/mindspore-2.4.1.dist-info/METADATA': '' }, '2.4'],
    [{ '.venv/lib/python3.9/site-packages/mindspore-3.0.0.dist-info/METADATA': '' }, undefined],
  ];
  for (const [files, expected] of cases) {
    test(JSON.stringify(files), () => {
      const folder = project(files);
      const { text, origin } = detectVersion([folder]);
      assert.equal(origin.startsWith(folder) ? text : undefined, expected);
    });
  }
});

test('importers are found in every spelling, and the imports of unrelated files are not followed', async (t) => {
  const net = 'class Net(nn.Cell):\n    def construct(self, x):\n        import os\n';
  const graphMode = 'import mindspore as ms\nms.set_context(mode=ms.GRAPH_MODE)\n';
  for (const [model, script, line] of [
    ['lib/net.py', 'train.py', 'from lib import net'],
    ['lib/net.py', 'train.py', 'import lib.net as model'],
    ['lib/net.py', 'lib/train.py', 'from .net import Net'],
    ['lib/__init__.py', 'train.py', 'import lib.other'],
    ['lib/__init__.py', 'lib/tools/train.py', 'from .. import Net'],
  ]) {
    const folder = project({
      'lib/__init__.py': '',
      'unrelated/a.py': 'import helpers\nfrom . import b\n',
      [model]: IMPORTS + net,
      [script]: `${graphMode}${line}\n`,
    });
    const workspace = new Workspace([folder], await loadTreeSitter());
    const locate = t.mock.method(workspace, 'locate');
    const { findings } = new Linter(workspace, { version: '2.10' }).check([path.join(folder, model)]);
    assert.ok(findings.map(({ code }) => code).includes('GS101'), line);
    assert.ok(!locate.mock.calls.some((call) => call.arguments[0] === 'helpers'), line);
  }
});

test('a no-break space is named as the cause', async () => {
  const { problems } = await check('import\u00a0mindspore\u00a0as\u00a0ms\n');
  assert.equal(problems[0].cause, 'line 1 is not valid Python, and holds a no-break space');
});

test('a file with a very long expression can be edited', async () => {
  const parser = await loadTreeSitter();
  const text = `total = ${'1 + '.repeat(30_000)}1\na = 1\nb = 2\nc = 3\n`;
  const { root } = reparse(parser, `${text}d = 4\n`, { text, tree: parseTree(parser, text) });
  assert.equal(findAll(root, ({ type }) => type === 'binary_operator').length, 30_000);
});

describe('any half-typed file', () => {
  const source = fixture('failures.py');
  const typed = fc.constantFrom(
    '',
    '(',
    ')',
    ':',
    '\n',
    '\n    ',
    '"',
    '"""',
    ' ',
    '\\',
    '#',
    ';',
    '.',
    '*',
    'f"{',
    '@',
  );
  const edited = fc
    .tuple(fc.nat(source.length), fc.constantFrom(0, 1, 2, 30, 300), typed)
    .map(([at, removed, added]) => source.slice(0, at) + added + source.slice(at + removed));

  test('is checked without a crash, and findings lie within it', () =>
    fc.assert(
      fc.asyncProperty(edited, async (text) => {
        const { findings, problems } = await check(text, { mode: 'graph' });
        assert.ok(findings.every(({ line }) => line >= 1 && line <= text.split('\n').length));
        assert.ok(problems.every(({ cause }) => cause.includes('not valid Python')));
      }),
      fuzz(200),
    ));

  test('has the same tree whether parsed whole or after its earlier version', async () => {
    const parser = await loadTreeSitter();
    const old = { text: source, tree: parseTree(parser, source) };
    const flat = (tree: Tree) => JSON.stringify(tree, (key, value) => (key === 'parent' ? value.start : value));
    fc.assert(
      fc.property(edited, (text) => flat(reparse(parser, text, old)) === flat(parseTree(parser, text))),
      fuzz(200),
    );
  });
});
