/** The packed tarball as a project uses it, with the examples in docs/library.md. */
import assert from 'node:assert/strict';
import { execFileSync, spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { before, describe, test } from 'node:test';
import { sampleFolder, unpackDump } from '../support/fixtures';
import { temporaryFolder } from '../support/temporary-folder';

describe('the tarball', { skip: process.platform === 'win32' && 'needs a POSIX shell' }, () => {
  const project = temporaryFolder();
  const env = { ...process.env, NODE_TEST_CONTEXT: undefined };
  const node = (...args: string[]) => spawnSync(process.execPath, args, { cwd: project, env, encoding: 'utf8' });
  const write = (name: string, text: string) => fs.writeFileSync(path.join(project, name), text);

  before(() => {
    // A copy, because packing runs `prepare`, which would build again under the tests that are using dist/.
    const built = temporaryFolder();
    for (const name of ['dist', '.npmignore']) fs.cpSync(name, path.join(built, name), { recursive: true });
    const manifest = { ...JSON.parse(fs.readFileSync('package.json', 'utf8')), scripts: {} };
    fs.writeFileSync(path.join(built, 'package.json'), JSON.stringify(manifest));
    const tarball = execFileSync('npm', ['pack', '--silent'], { cwd: built, encoding: 'utf8' }).trim();
    const target = path.join(project, 'node_modules/graphstep');
    fs.mkdirSync(target, { recursive: true });
    execFileSync('tar', ['-xzf', path.join(built, tarball), '-C', target, '--strip-components=1']);
    fs.symlinkSync(unpackDump('nan_log', '2.10'), path.join(project, 'dump'));
  });

  const NAMES = '{ DumpAnalyzer, Watchpoint, TensorOverflowCondition }';
  const USE = `
    const analyzer = new DumpAnalyzer('dump');
    const watchpoint = new Watchpoint(analyzer.selectTensors(''), new TensorOverflowCondition());
    analyzer.checkWatchpoints([watchpoint]).then(async (hits) => {
      console.log(hits[0].tensor.node.type, (await analyzer.exportGraphs('graphs.xlsx')).slice(-11));
    });`;

  test('works through require and import', () => {
    write('use.cjs', `const ${NAMES} = require('graphstep');${USE}`);
    write('use.mjs', `import ${NAMES} from 'graphstep';${USE}`);
    for (const file of ['use.cjs', 'use.mjs']) assert.equal(node(file).stdout, 'Log graphs.xlsx\n', file);
  });

  test('has a check command that finds the line without any other package', () => {
    const { status, stdout } = node(
      'node_modules/graphstep/dist/cli.js',
      'check',
      'dump',
      '--source-root',
      sampleFolder('nan_log'),
    );
    assert.equal(status, 1);
    assert.match(stdout, /train\.py:19 /);
  });

  test('has declarations that a strict project accepts, and that catch a mistake', () => {
    const source = `import ${NAMES} from 'graphstep';${USE}
      // @ts-expect-error
      analyzer.selectNodes('', { selectBy: 'line' });`;
    for (const file of ['use.cts', 'use.mts']) write(file, source);
    const options = ['--strict', '--noEmit', '--module', 'nodenext', '--skipDefaultLibCheck', 'use.cts', 'use.mts'];
    const { status, stdout } = node(path.resolve('node_modules/typescript/bin/tsc'), ...options);
    assert.equal(status, 0, stdout);
  });

  test("the manual's white-box test fails on the broken steps of the example, and passes on the sound ones", () => {
    const [, example] = /## White-box[^]*?```js\n([^]*?)```/.exec(fs.readFileSync('docs/library.md', 'utf8'));
    write('model.test.mjs', example);
    const broken = node('model.test.mjs');
    assert.equal(broken.status, 1);
    assert.match(broken.stdout, /Log-op0\\n[^]*iteration: 2/);
    for (const step of ['2', '3']) fs.rmSync(path.join(project, 'dump/rank_0/Net/0', step), { recursive: true });
    const sound = node('model.test.mjs');
    assert.equal(sound.status, 0, sound.stdout);
  });
});
