/** A log that TensorFlow wrote, of random numbers. TensorBoard has a reader in Python and, as its default, one in Rust. */
import assert from 'node:assert/strict';
import { execFileSync, spawn } from 'node:child_process';
import { createInterface } from 'node:readline';
import { createRequire } from 'node:module';
import path from 'node:path';
import type * as Library from '../library';
import { tensorflowPythonPath } from '../test/support/requirements';
import { temporaryFolder } from '../test/support/temporary-folder';
import { type Benchmark, median, ratio, timed } from './measure';

const STEPS = 100_000;
const MILLISECONDS = { s: 1000, ms: 1 };

const python = (...args: string[]): string =>
  execFileSync(tensorflowPythonPath(), ['bench/tensorboard/log.py', ...args], {
    encoding: 'utf8',
    stdio: 'pipe',
  }).trim();

/** The time that it reports for loading. With its defaults, it keeps 1,000 points of a tag and checks few checksums. */
async function loadInRust(binary: string, folder: string): Promise<number> {
  const options = ['--logdir', folder, '--reload', 'once', '--host', 'localhost', '--port', '0', '--verbose'];
  const server = spawn(binary, options, { stdio: ['ignore', 'ignore', 'pipe'] });
  try {
    for await (const line of createInterface(server.stderr)) {
      const [, time, unit] = /Finished load cycle \(([\d.]+)(m?s)\)/.exec(line) ?? [];
      if (time) return Number(time) * MILLISECONDS[unit as 's' | 'ms'];
    }
    throw new Error("TensorBoard's data server ended before it had loaded the log.");
  } finally {
    server.kill();
  }
}

export const benchmark: Benchmark = {
  description: "reading a million scalars from an event file, against TensorBoard's readers",
  async run() {
    // The built library is what users run, and its calls between modules are direct.
    const { readScalars } = createRequire(path.resolve('package.json'))('./dist/library.js') as typeof Library;
    const folder = temporaryFolder();
    python('write', folder, String(STEPS));
    const ours = () => timed(() => assert.equal(readScalars(folder).scalars.at(9)?.steps.length, STEPS));
    const binary = python('server');
    const rust = await ratio('against its reader in Rust', 0.5, 5, ours, () => loadInRust(binary, folder));
    const [own, theirs] = [median([await ours(), await ours(), await ours()]), Number(python('read', folder))];
    const detail = `${own.toFixed(0)} ms against ${theirs.toFixed(0)} ms`;
    return [rust, { name: 'against its reader in Python', value: own / theirs, unit: 'x', atMost: 0.5, detail }];
  },
};
