/** Each way of getting Graphstep, tried on a copy of the working tree that has nothing installed or built. */
import assert from 'node:assert/strict';
import { execFileSync, spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { before, describe, test } from 'node:test';
import { pathToFileURL } from 'node:url';
import { needs, pythonPath } from '../support/requirements';
import { temporaryFolder } from '../support/temporary-folder';

const LEFT_OUT = ['.git', 'node_modules', 'dist', 'test', 'test-output', 'graphstep.vsix'];
const EXAMPLE = path.resolve('examples/nan_log');

// The settings that `npm test` exports would point the commands below back at this checkout.
const inherited = Object.entries(process.env).filter(([name]) => !/^(npm_(?!config_)|npm_config_local)/.test(name));
const env = { ...Object.fromEntries(inherited), npm_config_prefer_offline: 'true' };
const run = (cwd: string, program: string, args: string[], more = {}) =>
  execFileSync(program, args, { cwd, env: { ...env, ...more }, encoding: 'utf8', stdio: 'pipe' });

/** A folder for PATH that has Node, npm and a shell, and so no editor and no compiler. */
function barePath(): string {
  const folder = temporaryFolder();
  for (const name of ['node', 'npm', 'sh']) {
    fs.symlinkSync(run('.', 'sh', ['-c', `command -v ${name}`]).trim(), path.join(folder, name));
  }
  return folder;
}

/** Installs a package into a new project, and has its command read the example's dump and, given MindSpore, record and trace its script. */
function assertInstalls(spec: string) {
  const project = temporaryFolder();
  fs.writeFileSync(path.join(project, 'package.json'), '{}');
  run(project, 'npm', ['install', spec]);
  const installed = fs.readdirSync(path.join(project, 'node_modules')).filter((name) => !name.startsWith('.'));
  assert.deepEqual(installed, ['graphstep']);
  const args = ['eval', path.join(EXAMPLE, 'dump'), '--at', 'train.py:20', '--step', '2', 'logp.min()'];
  assert.equal(run(project, path.join(project, 'node_modules/.bin/graphstep'), args), '-inf\n');
  if (!needs('mindspore').skip) {
    const command = path.join(project, 'node_modules/.bin/graphstep');
    fs.copyFileSync(path.join(EXAMPLE, 'train.py'), path.join(project, 'train.py'));
    run(project, command, ['record', '--python', pythonPath(), '--out', 'run', 'train.py']);
    const { stdout } = spawnSync(command, ['trace', 'run'], { cwd: project, encoding: 'utf8' });
    assert.match(stdout, /^Origin: Log at train\.py:19 \(step 2, forward\)/);
  }
  const notices = fs.readFileSync(path.join(project, 'node_modules/graphstep/dist/THIRD-PARTY-NOTICES.txt'), 'utf8');
  for (const name of ['protobufjs', 'web-tree-sitter', 'tree-sitter-python']) assert.ok(notices.includes(`\n${name} `));
}

describe('a fresh checkout', { skip: process.platform === 'win32' && 'needs a POSIX shell' }, () => {
  let checkout: string;

  before(() => {
    checkout = path.join(temporaryFolder(), 'graph step');
    for (const name of fs.readdirSync('.').filter((entry) => !LEFT_OUT.includes(entry))) {
      fs.cpSync(name, path.join(checkout, name), { recursive: true });
    }
    const git = (...args: string[]) =>
      run(checkout, 'git', ['-c', 'user.name=Test', '-c', 'user.email=test@example.com', ...args]);
    git('init');
    git('add', '.');
    git('commit', '--no-gpg-sign', '--message=Snapshot');
  });

  test('npm start installs, builds and, without VS Code, walks the example', () => {
    const output = run(checkout, 'npm', ['start'], { PATH: barePath() });
    assert.match(output, /first NaN or Inf .* `logp`, at train\.py:19/);
    assert.match(output, /Install from VSIX/);
  });

  test('npm start opens the example in VS Code, and does not install again', () => {
    const marker = path.join(checkout, 'node_modules/.kept');
    fs.writeFileSync(marker, '');
    const PATH = barePath();
    fs.writeFileSync(path.join(PATH, 'code'), '#!/bin/sh\nprintf "<%s>" "$@"\n', { mode: 0o755 });
    const output = run(checkout, 'npm', ['start'], { PATH });
    const example = path.join(checkout, 'examples/nan_log');
    assert.ok(output.endsWith(`<--extensionDevelopmentPath=${checkout}><${example}><${example}/train.py>`), output);
    assert.ok(fs.existsSync(marker));
  });

  test("F5's task installs, and builds an extension that maps to its source", () => {
    const read = (file: string) => fs.readFileSync(path.join(checkout, file), 'utf8');
    const [{ preLaunchTask }] = JSON.parse(read('.vscode/launch.json')).configurations;
    const { command } = JSON.parse(read('.vscode/tasks.json')).tasks.find((task: any) => task.label === preLaunchTask);
    for (const name of ['node_modules', 'dist']) fs.rmSync(path.join(checkout, name), { recursive: true });
    run(checkout, 'sh', ['-c', command]);
    const map = read('dist/extension.js').split('sourceMappingURL=data:application/json;base64,').at(-1)!;
    assert.ok(JSON.parse(Buffer.from(map, 'base64').toString()).sources.includes('../extension/main.ts'));
  });

  test('npm run package writes a .vsix of under 5 MB', () => {
    run(checkout, 'npm', ['run', 'package']);
    assert.ok(fs.statSync(path.join(checkout, 'graphstep.vsix')).size < 5e6);
  });

  test('the npm pack tarball gives a working command', () => {
    const folder = temporaryFolder();
    run(checkout, 'npm', ['pack', '--pack-destination', folder]);
    assertInstalls(path.join(folder, fs.readdirSync(folder)[0]));
  });

  test('an install from the git URL gives a working command', () => {
    const repository = path.join(temporaryFolder(), 'graphstep.git');
    run(checkout, 'git', ['clone', '--bare', '.', repository]);
    assertInstalls(`git+${pathToFileURL(repository)}`);
  });
});
