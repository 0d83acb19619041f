/** `graphstep dap` behind a wrapper command, for an editor whose paths do not exist on the adapter's machine. */
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { test, type TestContext } from 'node:test';
import { PathMap } from '../../debug-adapter/remote/path-map';
import { assertDescribes, eager } from '../adapter/replay';
import { DapClient } from '../support/dap-client';
import { temporaryFolder } from '../support/temporary-folder';

const home = temporaryFolder();
const remoteRoot = path.join(home, 'my project');
fs.cpSync('examples/nan_log', remoteRoot, { recursive: true });

async function launch(t: TestContext, localRoot: string, attributes: object = {}, capabilities?: object) {
  const client = new DapClient([path.resolve('test/remote/wrapper.cjs'), home]);
  t.after(() => client.close());
  await client.initialize(capabilities);
  await client.request('launch', { dump: 'my project/dump', pathMappings: [{ localRoot, remoteRoot }], ...attributes });
  return client;
}

const EDITORS = [
  { localRoot: '/Users/me/work/', file: '/Users/me/work/train.py' },
  { localRoot: 'C:\\My Work', file: 'c:\\my work\\train.py', shown: 'C:\\My Work\\train.py' },
  { localRoot: '/Users/me/é', file: 'file:///Users/me/%C3%A9/train.py', capabilities: { pathFormat: 'uri' } },
];

for (const { localRoot, file, shown = file, capabilities } of EDITORS) {
  test(`breakpoints, frames, hovers and log points use the editor's ${file}`, async (t) => {
    const client = await launch(t, localRoot, {}, capabilities);
    const breakpoints = await client.setBreakpoints(file, [20, { line: 17, logMessage: 'here' }]);
    assert.deepEqual(
      breakpoints.map(({ verified }) => verified),
      [true, true],
    );
    const stop = await client.move('configurationDone');
    assert.deepEqual([stop.frames[0].source.path, stop.line], [shown, 20]);
    assert.equal(client.bodiesOf('output').find(({ output }) => output === 'here\n').source.path, shown);
    assert.equal((await client.request('graphstep/hoverRange', { file, line: 20, column: 22 })).text, 'logp');
    assertDescribes(await client.evaluate('logp', stop.frameId), eager('nan_log', 20, 'logp'));
    assert.equal((await client.move('restart')).frames[0].source.path, shown);
  });
}

test('under adapterCommand, a folder that exists on both machines is still mapped', async (t) => {
  const localRoot = temporaryFolder();
  const client = await launch(t, localRoot, {
    adapterCommand: ['ssh'],
    dump: path.join(localRoot, 'dump'),
    stopOnEntry: true,
  });
  assert.equal((await client.move('configurationDone')).frames[0].source.path, path.join(localRoot, 'train.py'));
});

test('the longest root wins, and only whole folder names match', () => {
  const map = new PathMap();
  const pathMappings = [
    { localRoot: '/a', remoteRoot: '/x' },
    { localRoot: '/a/lib', remoteRoot: '/y' },
  ];
  map.adopt({ adapterCommand: ['ssh'], pathMappings });
  const files = ['/a/m.py', '/a/lib/m.py', '/ab/m.py'].map((path) => ({ path }));
  assert.deepEqual(
    map.toAdapter(files).map(({ path }) => path),
    ['/x/m.py', '/y/m.py', '/ab/m.py'],
  );
});

test("a hover finds its token by the URI of a remote window's file", async (t) => {
  const client = await launch(t, '/Users/me/work', { stopOnEntry: true });
  const { frameId } = await client.move('configurationDone');
  const source = { path: 'vscode-remote://box/Users/me/work/train.py' };
  const { result } = await client.request('evaluate', { expression: 'hidden@16:8', context: 'hover', frameId, source });
  assertDescribes(result, eager('nan_log', 17, 'hidden'));
});

test('the adapter ends when the connection drops', async (t) => {
  const client = await launch(t, '/Users/me/work');
  client.process.stdin.end();
  await assert.rejects(client.next('never'), /exited with 0/);
});
