/** A sound dump on a file system that fails. Whatever was not read keeps `check` and `trace` from saying clean. */
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import { openRun } from '../../analyzer/open';
import { openProgram } from '../../analyzer/source';
import { SourceLocator } from '../../analyzer/source/files/locate';
import { auditRun } from '../../analyzer/watch/audit';
import { tracerOf } from '../../analyzer/watch/trace';
import { parseWatchpoint } from '../../analyzer/watch/watchpoint';
import { graphstep, start } from '../record/support';
import { CLI } from '../support/dap-client';
import { sampleFolder, unpackDump } from '../support/fixtures';
import { asSyntheticAscend, filesOf, repeatSteps } from '../support/synthetic-dump';
import { temporaryFolder } from '../support/temporary-folder';

/** Root reads whatever the permissions say, unless it is in a user namespace of its own. */
const AS_USER = process.getuid?.() === 0 ? ['unshare', '--user'] : [];

async function run(command: string, dump: string) {
  const [program, ...args] = [...AS_USER, process.execPath, CLI, command, dump];
  return start('.', program, args).done;
}

function loop(place: string): void {
  fs.rmSync(place, { recursive: true });
  fs.symlinkSync(place, place);
}

function secondRank(dump: string): string {
  fs.cpSync(path.join(dump, 'rank_0'), path.join(dump, 'rank_1'), { recursive: true });
  return path.join(dump, 'rank_1');
}

function linkElsewhere(place: string, folder = temporaryFolder()): void {
  const moved = path.join(folder, 'moved');
  fs.renameSync(place, moved);
  fs.symlinkSync(moved, place);
}

const lossOf = (dump: string) => filesOf(dump, /0\/1\/.*Div.*output/)[0];
const PLACES: Record<string, (dump: string) => string> = {
  'a tensor': (dump) => filesOf(dump, /0\/1\/Log.*output/)[0],
  'a step': (dump) => path.dirname(lossOf(dump)),
  "a graph's steps": (dump) => path.join(dump, 'rank_0/Net/0'),
  'a graph': (dump) => filesOf(dump, /\.pb$/)[0],
  'one of two ranks': secondRank,
  'the network of one of two ranks': (dump) => path.join(secondRank(dump), 'Net'),
  'the settings': (dump) => path.join(dump, 'rank_0/.dump_metadata'),
  "a step's overflow markers": (dump) => {
    const markers = path.join(asSyntheticAscend(dump), 'rank_0/debug_files/1');
    fs.mkdirSync(markers, { recursive: true });
    return markers;
  },
};
const FAULTS: Record<string, (place: string) => void> = {
  'no permission': (place) => fs.chmodSync(place, 0),
  'a link to itself': loop,
};

for (const [name, placeIn] of Object.entries(PLACES)) {
  for (const [fault, cause] of Object.entries(FAULTS)) {
    test(`${name} with ${fault} is named`, { skip: process.platform !== 'linux' }, async (t) => {
      const dump = unpackDump('reuse', '2.10');
      const place = placeIn(dump);
      cause(place);
      t.after(() => fs.existsSync(place) && fs.chmodSync(place, 0o700));
      for (const command of ['check', 'trace']) {
        const { status, stderr } = await run(command, dump);
        assert.equal(status, 2, `${command}: ${stderr}`);
        assert(stderr.includes(path.basename(place)) && !/\n +at /.test(stderr), stderr);
      }
    });
  }
}

for (const name of ['a tensor', 'a step', "a graph's steps", 'a graph', 'the settings']) {
  test(`${name} is read through a link only if that stays in the dump`, async () => {
    const [outside, inside] = [unpackDump('reuse', '2.10'), unpackDump('reuse', '2.10')];
    linkElsewhere(PLACES[name](outside));
    linkElsewhere(PLACES[name](inside), inside);
    for (const command of ['check', 'trace']) {
      const refused = await graphstep('.', command, outside);
      assert.equal(refused.status, 2);
      assert.match(refused.stderr, /a symbolic link leads out of the dump/);
      assert.equal((await graphstep('.', command, inside)).status, 0);
    }
  });
}

test('a late step of small files is not screened through a link', async () => {
  for (const pattern of [/0\/40\/Log.*output/, /Net\/0\/40\//]) {
    const { dump } = repeatSteps('reuse', '2.10', 20_000);
    const [file] = filesOf(dump, pattern);
    linkElsewhere(pattern.source.includes('Log') ? file : path.dirname(file));
    assert.equal((await graphstep('.', 'check', dump, '--watch', 'tensor_overflow')).status, 2);
  }
});

test('a dump may be a link, and may gather its ranks with links', async () => {
  const dump = unpackDump('two_ranks', '2.10');
  linkElsewhere(path.join(dump, 'rank_1'));
  linkElsewhere(dump);
  const { status, stdout, stderr } = await graphstep('.', 'trace', dump, '--json');
  assert.deepEqual([status, JSON.parse(stdout).origin.rank, /symbolic/.test(stderr)], [1, 1, false]);
});

test('an index copies nothing that a link brings in from elsewhere', async () => {
  const [dump, out] = [unpackDump('reuse', '2.10'), temporaryFolder()];
  linkElsewhere(path.join(dump, 'rank_0/.dump_metadata'));
  assert.equal((await graphstep('.', 'index', dump, '--out', out)).status, 2);
  assert.deepEqual(filesOf(out, /\.dump_metadata/), []);
});

test("TensorFlow's files are not read through a link that leaves the dump", async () => {
  const dump = unpackDump('tensorflow/nan_loss', '2.19');
  linkElsewhere(filesOf(dump, /graph_execution_traces$/)[0]);
  const { status, stderr } = await graphstep('.', 'trace', dump);
  assert.deepEqual([status, /leads out of the dump/.test(stderr)], [2, true]);
});

test('a finding outranks what could not be read', async () => {
  const dump = unpackDump('nan_log', '2.10');
  loop(path.join(dump, 'rank_0/Net/0/0'));
  assert.deepEqual([(await run('check', dump)).status, (await run('trace', dump)).status], [1, 1]);
});

test('files that vanish during a sweep are not clean', async () => {
  for (const sweep of ['check', 'trace']) {
    const dump = unpackDump('reuse', '2.10');
    const program = await openProgram(openRun(dump));
    program.run.ranks[0].recordings(2);
    const onProgress = () => filesOf(dump, /Net\/0\/2\//).forEach((file) => fs.rmSync(file));
    if (sweep === 'trace') assert.equal((await tracerOf(program).findFirst({ onProgress })).complete, false);
    else {
      const options = { program: async () => program, onProgress };
      const { unchecked } = await auditRun(program.run, [parseWatchpoint('tensor_overflow')], options);
      assert(unchecked.length > 0 && program.run.problems.length > 0);
    }
  }
});

test('a source recorded under a Windows path is found, whatever the case of its drive letter', () => {
  const [root, lines] = [sampleFolder('reuse'), new Map([[2, 'import mindspore as ms']])];
  const pathMappings = [{ remoteRoot: 'c:/Users/me/project', localRoot: root }];
  for (const options of [{ sourceRoot: root }, { pathMappings }]) {
    const found = new SourceLocator(temporaryFolder(), options).locate('C:\\Users\\me\\project\\train.py', lines);
    assert.equal(found, path.join(root, 'train.py'));
  }
});

test('a dump cannot name a local file as its source unless it knows the text', () => {
  const locator = new SourceLocator(temporaryFolder(), {});
  const script = path.join(sampleFolder('reuse'), 'train.py');
  assert.equal(locator.locate(script, new Map()), undefined);
  assert.equal(locator.locate(script, new Map([[2, 'other text']])), undefined);
  assert.equal(locator.locate(script, new Map([[999, '']])), undefined);
  assert.equal(locator.locate(path.resolve('package.json'), new Map([[1, '{']])), undefined);
});
