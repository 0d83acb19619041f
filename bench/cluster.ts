/** SYNTHETIC dumps of a cluster's size, made of links to the files of real ones. */
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { unpackResNet } from '../test/panel/replay';
import { CLI, DapClient } from '../test/support/dap-client';
import { sampleFolder, unpackDump } from '../test/support/fixtures';
import { pythonPath } from '../test/support/requirements';
import { linkTree, repeatSteps } from '../test/support/synthetic-dump';
import { temporaryFolder } from '../test/support/temporary-folder';
import { type Benchmark, type Outcome, ratio } from './measure';
import { measure, run, type Usage } from './sweeps/processes';

const RANKS = 64;
const SOURCE_ROOT = sampleFolder('reuse');

function addRanks(dump: string): string {
  for (let rank = 1; rank < RANKS; rank++) linkTree(path.join(dump, 'rank_0'), path.join(dump, `rank_${rank}`));
  return dump;
}

function withRanks(files: number) {
  const { dump, files: each } = repeatSteps('reuse', '2.10', files / RANKS);
  return { dump: addRanks(dump), files: each * RANKS };
}

/** A real dump of ResNet-50 whose second batch is NaN. */
function brokenResNet(): string {
  const folder = temporaryFolder();
  const [script, config, dump] = [`${folder}/train.py`, `${folder}/dump.json`, `${folder}/dump`];
  const healthy = fs.readFileSync('test/panel/resnet50/train.py', 'utf8');
  fs.writeFileSync(
    script,
    healthy.replace('for _ in range(2)', 'for scale in (1, np.nan)').replace('rng.normal(', 'scale * $&'),
  );
  fs.writeFileSync(config, run(process.execPath, [CLI, 'config', '--out', dump]));
  run('env', [`MINDSPORE_DUMP_CONFIG=${config}`, pythonPath(), script]);
  return dump;
}

/** A deep network has a large graph and large steps, of which each rank would otherwise keep its own. */
function deepSweeps(): Outcome[] {
  const [dump, broken] = [path.join(unpackResNet(), 'dump'), brokenResNet()].map(addRanks) as [string, string];
  const sweeps: [string[], string, RegExp, number][] = [
    [['check', '--watch=tensor_overflow'], dump, /^No hits/, 0],
    [['check'], dump, /^weight_change_too_large/, 1],
    [['trace'], dump, /^No NaN/, 0],
    [['trace'], broken, /^Origin: input/, 1],
  ];
  return sweeps.map(([args, folder, expected, status]) => {
    const { megabytes, seconds } = measure([process.execPath, CLI, ...args, folder], expected, status);
    const name = `${args.join(' ')} on ${RANKS} ranks of ResNet-50${folder === broken ? ' that all turn NaN' : ''}, peak memory`;
    return { name, value: megabytes, unit: ' MB', atMost: 500, detail: `${seconds.toFixed(1)} s` };
  });
}

/** Only the first steps are read before the first stop, so the later ones need no files. */
function withSteps(dump: string, steps: number): string {
  for (let rank = 0; rank < RANKS; rank++) {
    for (let step = 0; step < steps; step++)
      fs.mkdirSync(path.join(dump, `rank_${rank}/Net/0/${step}`), { recursive: true });
  }
  return dump;
}

const firstStop = (dump: string) => async (): Promise<number> => {
  const start = performance.now();
  const client = new DapClient();
  await client.initialize();
  await client.request('launch', { dump, sourceRoot: SOURCE_ROOT });
  await client.setBreakpoints(path.join(SOURCE_ROOT, 'train.py'), [54]);
  await client.request('setExceptionBreakpoints', { filters: ['tensor_overflow'] });
  assert.equal((await client.move('configurationDone')).line, 54);
  await client.request('threads');
  const elapsed = performance.now() - start;
  await client.close();
  return elapsed;
};

function growth(name: string, [small, large]: Usage[], times: number): Outcome[] {
  const seconds = `${large!.seconds.toFixed(1)} s against ${small!.seconds.toFixed(1)} s`;
  const before = `${Math.round(small!.megabytes)} MB on a tenth`;
  return [
    {
      name: `${name}, time for each file`,
      value: large!.seconds / small!.seconds / times,
      unit: 'x',
      atMost: 1.25,
      detail: seconds,
    },
    { name: `${name}, peak memory`, value: large!.megabytes, unit: ' MB', atMost: 500, detail: before },
  ];
}

export const benchmark: Benchmark = {
  description: `${RANKS} ranks, with 1,000,000 files against 100,000, and with 10,000 steps`,
  async run() {
    const dumps = [100_000, 1_000_000].map(withRanks);
    const times = dumps[1]!.files / dumps[0]!.files;
    const sweep = (expected: RegExp, ...args: string[]): Outcome[] => {
      const usages = dumps.map(({ dump }) => {
        const out = args[0] === 'index' ? ['--out', temporaryFolder()] : [];
        return measure([process.execPath, CLI, ...args, dump, ...out], expected);
      });
      return growth(`${args.join(' ')} on ${dumps[1]!.files} files`, usages, times);
    };
    const sweeps = [
      ...sweep(/^No hits/, 'check', '--watch=tensor_overflow'),
      ...sweep(/^No NaN/, 'trace'),
      ...sweep(/steps indexed/, 'index'),
    ];
    const [long, tiny] = [withSteps(dumps[1]!.dump, 10_000), unpackDump('reuse', '2.10')];
    const name = `First stop with ${RANKS} ranks of 10,000 steps, against one of 3`;
    return [await ratio(name, 1.5, 5, firstStop(long), firstStop(tiny)), ...sweeps, ...deepSweeps()];
  },
};
