// Runs every test, or those under the files and folders given: `npm test -- test/tensor`.
import fs from 'node:fs';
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
runNode(['--import=tsx', 'scripts/test-runner.mjs', ...targets.flatMap(testFiles).sort()]);
