/** The screen must change no result, whatever has happened to a late step of a long, synthetic run. */
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { test } from 'node:test';
import { openRun } from '../../analyzer/open';
import { checkRun, parseWatchpoint } from '../../analyzer/watch';
import { filesOf, repeatSteps, replaceFile } from '../support/synthetic-dump';

async function resultOf(dump: string, isScreened: boolean) {
  const run = openRun(dump);
  // The files of such a rank clear no step.
  for (const rank of run.ranks) Object.assign(rank, { hasWhatIf: !isScreened });
  const [steps, reports] = [[], new Set()];
  for await (const report of checkRun(run, ['tensor_overflow', 'operator_overflow'].map(parseWatchpoint))) {
    const { step, hits, unchecked, checked, absent } = report;
    steps.push({ step, checked, absent, found: [...hits, ...unchecked].map(({ subject }) => subject.port.node.name) });
    reports.add(report.readings);
  }
  return { result: { steps, problems: run.problems }, checkedInFull: reports.size };
}

const edit = (change: (bytes: Buffer) => Buffer) => (file: string) => replaceFile(file, change(fs.readFileSync(file)));
const endingIn = (value: number) => edit((bytes) => (bytes.writeFloatLE(value, bytes.length - 4), bytes));
const MISHAPS = {
  'a NaN': endingIn(NaN),
  'an infinity': endingIn(-Infinity),
  'a short file': edit((bytes) => bytes.subarray(0, -1)),
  'a long file': edit((bytes) => Buffer.concat([bytes, Buffer.alloc(4)])),
  'a broken header': edit((bytes) => bytes.fill(0, 0, 4)),
  'a missing file': (file: string) => fs.rmSync(file),
  'a renamed file': (file: string) => fs.renameSync(file, file.replace('.output.0.', '.output.1.')),
  'a folder': (file: string) => (fs.rmSync(file), fs.mkdirSync(file)),
};

test('clean steps are screened, and each mishap is found as by a full check', async () => {
  const { dump, steps } = repeatSteps('reuse', '2.10-outputs', 4500);
  assert.ok((await resultOf(dump, true)).checkedInFull < steps / 10);
  const spoilt = Object.values(MISHAPS).map((spoil, i) => {
    const step = 5 + 4 * i;
    spoil(filesOf(dump, new RegExp(`[\\\\/]${step}[\\\\/]Softmax\\.`))[0]);
    return step;
  });
  const { result } = await resultOf(dump, true);
  assert.deepEqual(result, (await resultOf(dump, false)).result);
  assert.deepEqual(
    result.steps.filter(({ found }) => found.length > 0).map(({ step }) => step),
    spoilt,
  );
});
