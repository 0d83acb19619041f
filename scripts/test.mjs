// Runs every test, or those under the files and folders given: `npm test -- test/tensor`.
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { installAndBuild, runNode } from './setup.mjs';

function testFiles(target) {
  if (!fs.statSync(target).isDirectory()) return [target];
  return fs
    .readdirSync(target, { recursive: true })
    .filter((file) => file.endsWith('.test.ts'))
    .map((file) => path.join(target, file));
}

installAndBuild();
// The tests of the cache name a folder of their own, and the others leave the user's alone.
process.env.GRAPHSTEP_CACHE = 'off';
const targets = process.argv.length > 2 ? process.argv.slice(2) : ['test'];
// A test file may start VS Code, a browser or MindSpore, each of which keeps two cores busy.
const concurrency = Math.max(1, Math.floor(os.availableParallelism() / 2));
const list = 'test-output/failed.txt';
const command = (files) => [
  '--import=tsx',
  '--test',
  ...['--test-reporter=spec', '--test-reporter-destination=stdout'],
  ...['--test-reporter=./scripts/failed-files.mjs', `--test-reporter-destination=${list}`],
  `--test-concurrency=${concurrency}`,
  ...files,
];

fs.mkdirSync(path.dirname(list), { recursive: true });
const { status } = spawnSync(process.execPath, command(targets.flatMap(testFiles).sort()), { stdio: 'inherit' });
if (status !== 0) {
  // A mouse can race with a redraw, so the files that drive a browser get one more try, unless another failed too.
  const failed = [...new Set(fs.readFileSync(list, 'utf8').split('\n').filter(Boolean))];
  const drivesBrowser = (file) =>
    fs.existsSync(file) && /needs\('(vscode|chromium)'\)/.test(fs.readFileSync(file, 'utf8'));
  if (failed.length === 0 || !failed.every(drivesBrowser)) process.exit(status ?? 1);
  console.log(`Running once more: ${failed.map((file) => path.relative('.', file)).join(', ')}`);
  runNode(command(failed));
}
