/** The front end that the checks, the assessment and the replay share, compared with what Python does. */
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import fc from 'fast-check';
import { resolutionOrder } from '../../analyzer/python/classes';
import { isUndefined } from '../../analyzer/python/names';
import { loadTreeSitter } from '../../analyzer/python/parse';
import { SourceFile } from '../../analyzer/python/source-file';
import { findAll } from '../../analyzer/python/tree';
import { Workspace } from '../../language-server/workspace';
import { project } from '../language/support';
import { forwardVisits, openFixture } from '../source/support';
import { sampleFolder } from '../support/fixtures';
import { fuzz } from '../support/fuzz';
import { needs, pythonPath } from '../support/requirements';
import { temporaryFolder } from '../support/temporary-folder';

/** Runs a script that reads `given` and sets `answer`. */
function askPython<T>(script: string, given: unknown, cwd?: string): T {
  const program = `import json, sys\ngiven = json.load(sys.stdin)\n${script}\nprint(json.dumps(answer))`;
  return JSON.parse(
    execFileSync(pythonPath(), ['-B', '-c', program], { cwd, input: JSON.stringify(given) }).toString(),
  );
}

test('an import leads to the file that Python loads', needs('mindspore'), async () => {
  const files = [
    ...['models.py', 'models/__init__.py', 'models/net.py', 'models/layers.py', 'models/layers/__init__.py'],
    ...['models/layers/conv.py', 'tools.py', 'tools/plot.py', 'loose/inner/part.py', 'train.py'],
  ];
  const root = fs.realpathSync(project(Object.fromEntries(files.map((file) => [file, '']))));
  const imports = [
    ...['models', 'models.net', 'models.layers', 'models.layers.conv', 'models.absent'].map((name) => [name, '']),
    ...['tools', 'tools.plot', 'loose', 'loose.inner.part'].map((name) => [name, '']),
    ...['.', '.net', '.layers', '.layers.conv'].map((name) => [name, 'models']),
    ...['..', '..net', '.conv', '.net'].map((name) => [name, 'models.layers']),
  ];
  const script = `
import importlib
def load(name, package):
    try:
        return importlib.import_module(name, package).__file__
    except ImportError:
        return None
answer = [load(*pair) for pair in given]`;
  const workspace = new Workspace([root], await loadTreeSitter());
  const found = imports.map(([name, inside]) => {
    const location = workspace.locate(name, path.join(root, ...inside.split('.'), 'importer.py'));
    return ('file' in location && location.file) || null;
  });
  assert.deepEqual(found, askPython(script, imports, root));
  assert.equal(found[0], path.join(root, 'models/__init__.py'));
});

test('a replay follows a package, and not a file of the same name beside it', async () => {
  const copy = temporaryFolder();
  fs.cpSync(sampleFolder('helpers'), copy, { recursive: true });
  fs.writeFileSync(path.join(copy, 'models.py'), 'Mixer = None\n');
  const replay = async (sourceRoot?: string) =>
    forwardVisits(await openFixture('helpers', '2.10', sourceRoot)).map(({ location, after }) => [
      path.basename(location.file),
      location.line,
      after.names().map((name) => after.lookup(name)?.kind),
    ]);
  assert.deepEqual(await replay(copy), await replay());
});

test('bases are searched in the order of `__mro__`', needs('mindspore'), () => {
  const hierarchy = fc.tuple(
    ...Array.from({ length: 7 }, (_, i) => fc.shuffledSubarray([...Array(i).keys()], { maxLength: Math.min(i, 2) })),
  );
  const samples = fc.sample(hierarchy, fuzz(200));
  const script = `
def orders(hierarchy):
    made = []
    try:
        for i, bases in enumerate(hierarchy):
            made.append(type(str(i), tuple(made[base] for base in bases), {}))
    except TypeError:
        pass
    return [[int(base.__name__) for base in one.__mro__[:-1]] for one in made]
answer = [orders(hierarchy) for hierarchy in given]`;
  askPython<number[][][]>(script, samples).forEach((orders, sample) =>
    orders.forEach((order, type) =>
      assert.deepEqual(
        resolutionOrder(type, (one) => samples[sample][one]),
        order,
      ),
    ),
  );
});

/** The names that are called in a text, and that nothing defines. */
async function undefinedCalls(text: string): Promise<string[]> {
  const file = new SourceFile('', text, await loadTreeSitter());
  const callees = findAll(file.tree.root, ({ name, field }) => name !== '' && field === 'function');
  return callees.filter((callee) => isUndefined(file, callee)).map(({ name }) => name);
}

test("each of Python's built-in names is defined", needs('mindspore'), async () => {
  const names = askPython<string[]>('import builtins\nanswer = dir(builtins)', null);
  assert.deepEqual(await undefinedCalls(names.map((name) => `${name}()\n`).join('')), []);
});

test('a name is undefined where Python raises NameError', needs('mindspore'), async () => {
  const programs = [
    'f()',
    'def g(): f = int\nf()',
    'def g():\n    global f\n    f = int\ng()\nf()',
    'class A:\n    f = int\n    def m(self): f()\nA().m()',
    'class A:\n    f = int\n    def m(self, x=f()): pass',
    'def g(*, f=int):\n    return lambda: f()\ng()()',
    '[f() for f in [int]]',
    '(f := int)\nf()',
    'for (a, [*b, f]) in [(1, [int])]: f()',
    'from decimal import Decimal as f\nf()',
    'from decimal import Decimal as g\nDecimal()',
    'from decimal import *\nDecimal()',
    'import contextlib\nwith contextlib.nullcontext(int) as f: f()',
    'match [int]:\n    case [f]: f()',
    'globals()["f"] = int\nf()',
    'ｆ = int\nf()',
    'dict(f=int)\nf()',
  ];
  const script = `
def fails(program):
    try:
        exec(program, {})
    except NameError:
        return True
    return False
answer = [program for program in given if fails(program)]`;
  const found = await Promise.all(programs.map(undefinedCalls));
  assert.deepEqual(
    programs.filter((_, i) => found[i].length > 0),
    askPython(script, programs),
  );
});
