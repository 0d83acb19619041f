/** Dumps that real MindSpore wrote while something went wrong. */
import assert from 'node:assert/strict';
import { execFileSync, spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { before, describe, test } from 'node:test';
import fc from 'fast-check';
import { findDumps, openRun } from '../../analyzer/open';
import { allResults, shareKept } from '../formats/reading';
import { graphstep } from '../record/support';
import { CLI } from '../support/dap-client';
import { sampleFolder } from '../support/fixtures';
import { needs, pythonPath } from '../support/requirements';
import { filesOf, splitNpy } from '../support/synthetic-dump';
import { temporaryFolder } from '../support/temporary-folder';

const SCRIPT = path.join(sampleFolder('reuse'), 'train.py');
const MOMENTS = 50;

function job(dump = temporaryFolder(), files?: number) {
  const config = path.join(temporaryFolder(), 'dump.json');
  fs.writeFileSync(config, execFileSync(process.execPath, [CLI, 'config', '--out', dump], { stdio: 'pipe' }));
  return { script: SCRIPT, dump, config, files };
}

const run = (jobs: object[]): number[] =>
  JSON.parse(execFileSync(pythonPath(), ['test/faults/killer.py', JSON.stringify(jobs)], { stdio: 'pipe' }).toString());

const statuses = (dump: string) =>
  Promise.all(['check', 'trace'].map(async (command) => (await graphstep('.', command, dump)).status));

function isWhole(file: string): boolean {
  if (fs.statSync(file).size < 64) return false;
  const { header, payload } = splitNpy(file);
  const sizes = (/'shape': \((.*)\)/.exec(header)?.[1].match(/\d+/g) ?? []).map(Number);
  return header.endsWith('\n') && payload.length >= sizes.reduce((a, b) => a * b, 4);
}

describe('faults while MindSpore dumps', needs('mindspore'), () => {
  const whole = job();
  before(() => assert.deepEqual(run([whole]), [0]));

  test(`killed at ${MOMENTS} moments, it opens with no wrong value, and up to its last whole tensor`, async () => {
    const reference = allResults(openRun(whole.dump));
    const perStep = filesOf(whole.dump, /Net\/0\/0\//).length;
    const repeats = filesOf(whole.dump, /Net\/0\/0\/Parameter/).length + 6;
    const counts = fc.sample(fc.noBias(fc.integer({ min: 1, max: filesOf(whole.dump, /./).length })), {
      seed: 7,
      numRuns: MOMENTS,
    });
    const jobs = counts.map((files) => job(undefined, files));
    assert.deepEqual([...new Set(run(jobs))], [-9]);
    let unfinished = 0;
    for (const { dump, files } of jobs) {
      assert.equal(findDumps(dump).length, 1, `after ${files} files`);
      const opened = openRun(dump);
      const results = allResults(opened);
      shareKept(results, reference);
      const written = filesOf(dump, /Net\/0\/\d+\/(?!Parameter).*\.output\./).filter(isWhole);
      assert(results.size >= written.length, `${results.size} of ${written.length} results after ${files} files`);
      const tensors = filesOf(dump, /Net\/0\/\d+\//);
      // Between two steps, nothing shows that more was to come. A step's last files only repeat what others hold.
      if (tensors.length > 0 && (tensors.length % perStep === 0 || tensors.length % perStep > perStep - repeats))
        continue;
      assert.deepEqual(await statuses(dump), [2, 2], `after ${files} files`);
      unfinished++;
    }
    assert(unfinished > MOMENTS / 2);
  });

  test('a disk that fills up leaves a dump that opens, and is not clean', () => {
    const { dump, config } = job();
    const script = `mount -t tmpfs -o size=1200k none "$1"; "$2" "$3" >/dev/null 2>&1
      for command in check trace; do "$4" "$5" $command "$1" >/dev/null; echo $?; done`;
    const command = [
      '--map-root-user',
      '--mount',
      'sh',
      '-c',
      script,
      'sh',
      dump,
      pythonPath(),
      SCRIPT,
      process.execPath,
      CLI,
    ];
    const { stdout, stderr } = spawnSync('unshare', command, {
      encoding: 'utf8',
      env: { ...process.env, MINDSPORE_DUMP_CONFIG: config },
    });
    assert.equal(stdout, '2\n2\n', stderr);
    assert.match(stderr, /\.npy.*(empty|cut off)/);
  });

  test('two runs in one folder are reported', async () => {
    const twice = job();
    assert.deepEqual(run([twice, twice]), [0, 0]);
    assert.deepEqual(await statuses(twice.dump), [2, 2]);
    assert.match((await graphstep('.', 'check', twice.dump)).stderr, /more than one run/);
  });
});
