/** Holds a recording to two runs that Graphstep has no part in: a plain one for its bits, and an eager one for its values. */
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { CLI } from '../support/dap-client';
import { temporaryFolder } from '../support/temporary-folder';
import { start } from './support';

const tool = (name: string) => path.resolve('test/tools', name);

/** The least share of right answers on any recording. */
const MARK = 99;

export interface Subject {
  readonly python: string;
  readonly script: string;
  readonly args?: string[];
  /** A folder of libraries, for PYTHONPATH. */
  readonly libraries?: string;
}

/** One thread sums in one order. */
const environmentOf = ({ libraries }: Subject) => ({
  OMP_NUM_THREADS: '1',
  PYTHONDONTWRITEBYTECODE: '1',
  ...(libraries && { PYTHONPATH: libraries }),
});

async function run(subject: Subject, command: string, args: string[]) {
  const result = await start(temporaryFolder(), command, args, environmentOf(subject)).done;
  assert.equal(result.status, 0, result.stderr);
  return result;
}

export async function recorded(subject: Subject, ...before: string[]) {
  const dump = path.join(temporaryFolder(), 'run');
  const command = ['record', '--python', subject.python, '--out', dump, ...before, path.resolve(subject.script)];
  return { dump, ...(await run(subject, process.execPath, [CLI, ...command, ...(subject.args ?? [])])) };
}

/** Records the script, and fails unless what it prints and all the state that it ends with are those of a plain run. */
export async function recordedUnchanged(subject: Subject) {
  const digest = tool('state_digest.py');
  const plainly = run(subject, subject.python, [digest, path.resolve(subject.script), ...(subject.args ?? [])]);
  const [plain, recording] = await Promise.all([plainly, recorded(subject, digest)]);
  assert.match(plain.stdout, /^state [1-9]\d* \w{40}$/m);
  assert.equal(recording.stdout, plain.stdout);
  return recording;
}

/** The file of an eager run's lines and values. A `truth.py` beside the script writes it where no tracer can. */
export async function eagerTruth(subject: Subject, framework: 'mindspore' | 'tensorflow'): Promise<string> {
  const [file, script] = [path.join(temporaryFolder(), 'truth.json'), path.resolve(subject.script)];
  const own = path.join(path.dirname(script), 'truth.py');
  const tracer = tool(framework === 'mindspore' ? 'eager_truth.py' : 'tensorflow_truth.py');
  await run(subject, subject.python, fs.existsSync(own) ? [own, file] : [tracer, '--whole', script, file]);
  return file;
}

/** Fails on a wrong value, a stray stop or too few right answers. Returns the scorer's summary. */
export async function assertExact({ script }: Subject, dump: string, truth: string): Promise<string> {
  const command = [tool('replay-score.mjs'), path.dirname(script), dump, `${MARK}`, truth];
  const { status, stdout, stderr } = await start('.', process.execPath, command).done;
  assert.equal(status, 0, stdout + stderr);
  return stdout.trim();
}
