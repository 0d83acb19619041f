/** Records real dumps, and measures whole processes that sweep them. */
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import path from 'node:path';
import { CLI } from '../../test/support/dap-client';
import { pythonPath } from '../../test/support/requirements';
import { temporaryFolder } from '../../test/support/temporary-folder';
import { median, type Outcome } from '../measure';

export interface Usage {
  seconds: number;
  cpuSeconds: number;
  megabytes: number;
}

/** Runs once, and fails unless the work was done. */
export type Contender = () => Usage;

const script = (name: string): string => path.resolve('bench/sweeps', name);

export function run(program: string, args: string[], cache?: string): string {
  const home = temporaryFolder();
  // Node would read every extra certificate at start-up, and MindInsight writes logs to the home folder.
  const env = {
    ...process.env,
    NODE_EXTRA_CA_CERTS: undefined,
    HOME: home,
    GRAPHSTEP_CACHE: cache ?? home,
    GLOG_v: '3',
  };
  return execFileSync(program, args, { cwd: home, env, encoding: 'utf8', stdio: 'pipe', maxBuffer: 2 ** 28 });
}

export function measure(command: string[], expected: RegExp, expectedStatus = 0, cache?: string): Usage {
  const { status, output, ...usage } = JSON.parse(run(pythonPath(), [script('usage.py'), ...command], cache));
  assert.equal(status, expectedStatus, `${command.join(' ')}\n${output}`);
  assert.match(output, expected);
  return usage;
}

export function record(workload: string, python = pythonPath()) {
  const dump = temporaryFolder();
  run(python, [script('record.py'), workload, dump]);
  // Writing the files out would otherwise compete with the first measurements.
  run('sync', []);
  const { files, bytes } = JSON.parse(run(python, [script('peer.py'), 'size', dump]));
  return {
    dump,
    files: files as number,
    bytes: bytes as number,
    size: `${files} files, ${Math.round(bytes / 1e6)} MB`,
  };
}

export const graphstep =
  (args: string[], expected = /^No hits in [1-9]/): Contender =>
  () =>
    measure([process.execPath, CLI, ...args], expected);

export const nanSweep = (dump: string): Contender => graphstep(['check', dump, '--watch', 'tensor_overflow']);

/** Any threshold makes Graphstep compute all the statistics. */
export const fullStatistics = (dump: string): Contender =>
  graphstep(['check', dump, '--watch', 'tensor_too_large(max_gt=1e30)']);

export const peer =
  (mode: string, dump: string, python = pythonPath()): Contender =>
  () =>
    measure([python, script('peer.py'), mode, dump], /"hits": 0/);

/** The medians of each contender. They take turns, so that other load falls on all, after the first has warmed the cache. */
export function race(rounds: number, ...contenders: Contender[]): Usage[] {
  contenders[0]!();
  const results = Array.from({ length: rounds }, () => contenders.map((contender) => contender()));
  return contenders.map((_, i) => {
    const of = (key: keyof Usage) => median(results.map((round) => round[i]![key]));
    return { seconds: of('seconds'), cpuSeconds: of('cpuSeconds'), megabytes: of('megabytes') };
  });
}

const times = ({ seconds, cpuSeconds }: Usage): string => `${seconds.toFixed(2)} s (${cpuSeconds.toFixed(2)} s of CPU)`;

export const compared = (ours: Usage, theirs: Usage): string => `${times(ours)} against ${times(theirs)}`;

export const speedUp = (name: string, atLeast: number, ours: Usage, theirs: Usage): Outcome => ({
  name,
  value: theirs.seconds / ours.seconds,
  unit: 'x',
  atLeast,
  detail: compared(ours, theirs),
});
