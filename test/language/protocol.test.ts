/** What the Language Server Protocol 3.17 asks of a server, with clients other than VS Code. */
import assert from 'node:assert/strict';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import { normalPath } from '../../language-server/files';
import { spawnServer, startServer } from './lsp-client';
import { project, TRAINING } from './support';

const JIT = 'import mindspore as ms\n@ms.jit\ndef f(x):\n    del x\n';
const CELL = 'from mindspore import nn\nclass Net(nn.Cell):\n    def construct(self, x):\n        del x\n';
const opening = (uri: string, text: string) => ({ textDocument: { uri, languageId: 'python', version: 1, text } });

test('requests are refused before initialize and after shutdown, each with its code', async (t) => {
  const { child, connection } = spawnServer();
  t.after(() => child.kill());
  connection.listen();
  const refused = (method: string, code: number) => assert.rejects(connection.sendRequest(method, {}), { code });
  await refused('textDocument/hover', -32002);
  await connection.sendRequest('initialize', { processId: null, rootUri: null, capabilities: {} });
  await refused('textDocument/completion', -32601);
  await refused('$/unknown', -32601);
  assert.equal(await connection.sendRequest('shutdown'), null);
  for (const name of [
    'hover',
    'codeAction',
    'definition',
    'references',
    'documentSymbol',
    'foldingRange',
    'documentLink',
    'inlayHint',
  ])
    await refused(`textDocument/${name}`, -32600);
  await refused('graphstep/clearExplanation', -32600);
  const [[status]] = await Promise.all([once(child, 'exit'), connection.sendNotification('exit')]);
  assert.equal(status, 0);
  connection.dispose();
});

test('a client that sends no settings is asked for them, at first and after a change', async (t) => {
  let settings: object = { mindspore: { mode: 'graph' } };
  const client = await startServer(
    project({ 'net.py': CELL }),
    {},
    { workspace: { configuration: true } },
    {
      'workspace/configuration': ({ items }) =>
        items.map(({ section }: any) => (section === 'graphstep' ? settings : null)),
    },
  );
  t.after(() => client.stop());
  await client.open('net.py');
  await client.diagnostics('net.py', 1);
  settings = { mindspore: { mode: 'graph', version: 2.1 } };
  await client.notify('workspace/didChangeConfiguration', { settings: null });
  await client.diagnostics('net.py', 0);
  assert.match(client.messages.join(), /version as text/);
});

test('file watchers are registered, and a refusal does not end the server', async (t) => {
  const patterns: string[] = [];
  const capabilities = { workspace: { didChangeWatchedFiles: { dynamicRegistration: true } } };
  const client = await startServer(project({ 'f.py': JIT }), {}, capabilities, {
    'client/registerCapability': ({ registrations }) => {
      patterns.push(...registrations[0].registerOptions.watchers.map(({ globPattern }: any) => globPattern));
      throw new Error('No watchers are left.');
    },
  });
  t.after(() => client.stop());
  await client.open('f.py');
  await client.diagnostics('f.py', 1);
  assert.deepEqual(patterns.slice(0, 2), ['**/*.py', '**/requirements.txt']);
});

test('a deleted folder takes the findings of its files with it', async (t) => {
  const root = project(TRAINING);
  const client = await startServer(root);
  t.after(() => client.stop());
  await client.open('train.py');
  await client.diagnostics('model/tools.py', 1);
  fs.rmSync(path.join(root, 'model'), { recursive: true });
  await client.notify('workspace/didChangeWatchedFiles', { changes: [{ uri: client.uri('model'), type: 3 }] });
  await client.diagnostics('model/tools.py', 0);
});

test('a new module is found once it is opened, though no watcher tells of it', async (t) => {
  const root = project({ 'train.py': 'import mindspore as ms\nfrom tools import f\nms.jit(f)(1)\n' });
  const client = await startServer(root);
  t.after(() => client.stop());
  await client.open('train.py');
  await client.diagnostics('train.py', 0);
  fs.writeFileSync(path.join(root, 'tools.py'), 'def f(x):\n    del x\n');
  await client.open('tools.py');
  await client.diagnostics('tools.py', 1);
});

test('an added workspace folder is searched for the programs that import a file', async (t) => {
  const root = project(TRAINING);
  fs.writeFileSync(path.join(root, 'model/requirements.txt'), '');
  const client = await startServer(path.join(root, 'other'), {}, { workspace: { workspaceFolders: true } });
  t.after(() => client.stop());
  await client.open('../model/tools.py');
  await client.diagnostics('../model/tools.py', 0);
  const event = { added: [{ uri: `${client.uri('..')}/`, name: 'project' }], removed: [] };
  await client.notify('workspace/didChangeWorkspaceFolders', { event });
  await client.diagnostics('../model/tools.py', 1);
});

test("diagnostics come and go under the client's spelling of a URI, beside one that is no path here", async (t) => {
  const client = await startServer(project({}));
  t.after(() => client.stop());
  const uri = client.uri('a+b 网.py').replace('+', '%2b');
  await client.notify('textDocument/didOpen', opening(`${client.uri('.')}/a%2Fb.py`, JIT));
  await client.notify('textDocument/didOpen', opening(uri, JIT));
  await client.diagnostics('a+b 网.py', 1);
  await client.notify('textDocument/didClose', { textDocument: { uri } });
  await client.diagnostics('a+b 网.py', 0);
  assert.deepEqual([...client.counts], [[uri, 0]]);
});

test('positions count UTF-16 units, and lines end in any of the three ways', async (t) => {
  const client = await startServer(project({}));
  t.after(() => client.stop());
  const text = 'import mindspore as ms\r@ms.jit\r\ndef f(x):\n    y = "𐐀"; del x\r';
  await client.notify('textDocument/didOpen', opening(client.uri('f.py'), text));
  const [{ range }] = await client.diagnostics('f.py', 1);
  assert.deepEqual(range, { start: { line: 3, character: 14 }, end: { line: 3, character: 19 } });
});

test("a drive's letter and the slashes do not make another file on Windows", () => {
  for (const file of ['C:\\Net\\a.py', 'c:/Net/a.py']) assert.equal(normalPath(file, path.win32), 'c:\\Net\\a.py');
});
