/** What `graphstep record` and `graphstep config` refuse before any script runs. */
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import { graphstep, project } from './support';

const folder = project();
const REFUSALS: [string[], RegExp][] = [
  [['record', 'absent.py'], /absent\.py is not a file/],
  [['record', 'msrun', 'layers.py'], /graphstep record -- msrun/],
  [['record', 'run.sh'], /is a shell script.*record -- bash run\.sh/],
  [['record', '-m', 'pkg/train.py'], /name of a module/],
  [['record', '--ranks', '2', '--', 'true'], /starts its own ranks/],
  [['record', '--', './absent'], /Cannot start \.\/absent: it does not exist\.\n/],
  [['record', '--out', '.', 'layers.py'], /Cannot record into .*: it is not empty/],
  [['record', '--steps', '3-1', 'layers.py'], /"3-1" is no list of steps/],
  [['record', '--cells', 'a/b', 'layers.py'], /not the name of a cell/],
  [['record', '--keep-steps', '1', 'layers.py'], /at least 4/],
  [['record', '--until', 'nonsense(', 'layers.py'], /graphstep: /],
  [['record', '--python', './absent', 'layers.py'], /Cannot start \.\/absent: it does not exist/],
  [['record', '--min-free-mb', '999999999999', 'layers.py'], /the disk is low/],
  [['config', '--out', 'a.b'], /cannot dump to .*a\.b/],
];

for (const [args, message] of REFUSALS) {
  test(`${args.join(' ')} is refused, and leaves no recording`, async () => {
    const { status, stdout, stderr } = await graphstep(folder, ...args);
    assert.match(stderr, message);
    assert.deepEqual([status, stdout], [2, '']);
    const left = fs
      .readdirSync(folder, { recursive: true })
      .filter((name) => !/^\.graphstep(\/\.gitignore)?$/.test(`${name}`));
    assert.deepEqual(left, fs.readdirSync('test/record/scripts'));
  });
}

test('config gives a path that MindSpore accepts, also from a folder that it does not', async () => {
  const { stdout, stderr } = await graphstep(folder, 'config');
  assert.match(JSON.parse(stdout).common_dump_settings.path, /^\/[\w/-]+$/);
  assert(stderr.includes(path.join(folder, 'dump')) && !stderr.includes('debug_level'));
});

test('a backend that dumps no graph is refused at the first step, also without a dump', async () => {
  // A synthetic stand-in for the recorder on Ascend, which then trains for ever.
  const reports = [
    { event: 'compiling', name: 'MindSpore', version: '2.10.0', device: 'Ascend', mode: 'graph' },
    { event: 'waiting', step: 0 },
  ];
  const lines = JSON.stringify(reports.map((report) => `${JSON.stringify(report)}\n`).join(''));
  const trainer = `require('net').connect(JSON.parse(process.env.GRAPHSTEP_RECORDER).socket).write(${lines})`;
  const { status, stderr } = await graphstep(project(), 'record', '--until-nan', '--', process.execPath, '-e', trainer);
  assert.equal(status, 2);
  assert.match(stderr, /dumped no graph, as it does with the GE backend/);
  assert.doesNotMatch(stderr, /before its last steps/);
});
