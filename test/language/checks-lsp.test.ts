import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { after, before, describe, test } from 'node:test';
import { CodeActionTriggerKind } from 'vscode-languageserver';
import { TextDocument } from 'vscode-languageserver-textdocument';
import { type Client, startServer } from './lsp-client';
import { graphstep, project, TRAINING } from './support';

const ANNOTATED = 'import mindspore as ms\n\n@ms.jit\ndef f(x):\n    权重: int = x\n    return 权重\n';

describe('checks over LSP', () => {
  const root = project({ ...TRAINING, 'old.py': ANNOTATED });
  let client: Client;
  before(async () => (client = await startServer(root, { mindspore: { version: '2.10' } })));
  after(() => client.stop());

  test('a helper in another file gets the finding, with the call path and a page', async () => {
    await client.open('train.py');
    const [found] = await client.diagnostics('model/tools.py', 1);
    assert.deepEqual([found.code, found.severity, found.range.start.line], ['GS101', 1, 1]);
    assert.match(found.message, /MindSpore 2\.10, graph mode, LAX/);
    assert.deepEqual(
      found.relatedInformation!.map(
        ({ location }) => `${path.basename(location.uri)}:${location.range.start.line + 1}`,
      ),
      ['train.py:5', 'net.py:14', 'net.py:6'],
    );
    assert.ok(fs.existsSync(new URL(found.codeDescription!.href)));
  });

  test('an unsaved change of mode clears it, and so does a change on disk', async () => {
    await client.edit('train.py', TRAINING['train.py'].replace('GRAPH', 'PYNATIVE'));
    await client.diagnostics('model/tools.py', 0);
    await client.edit('train.py', TRAINING['train.py']);
    await client.diagnostics('model/tools.py', 1);
    fs.writeFileSync(path.join(root, 'model/tools.py'), 'def guarded(x):\n    return x\n');
    await client.notify('workspace/didChangeWatchedFiles', {
      changes: [{ uri: client.uri('model/tools.py'), type: 2 }],
    });
    await client.diagnostics('model/tools.py', 0);
  });

  test('the version setting decides, and both quick fixes end the finding', async () => {
    await client.open('old.py');
    await client.diagnostics('old.py', 0);
    await client.configure({ mindspore: { version: '2.0' } });
    const diagnostics = await client.diagnostics('old.py', 1);
    const actions = await client.ask('codeAction', 'old.py', 1, 1, {
      range: diagnostics[0].range,
      context: { diagnostics },
    });
    const texts = actions.map(({ edit }: any) =>
      TextDocument.applyEdits(TextDocument.create('', '', 0, ANNOTATED), edit.changes[client.uri('old.py')]),
    );
    assert.deepEqual(
      texts.map((text: string) => text.split('\n')[4]),
      ['    权重 = x', '    权重: int = x  # graphstep: ignore[GS103]'],
    );
    for (const text of texts) {
      await client.edit('old.py', text);
      await client.diagnostics('old.py', 0);
      await client.edit('old.py', ANNOTATED);
      await client.diagnostics('old.py', 1);
    }
  });

  test('the quick fixes of a line are offered at once after an edit, with the cursor beside the finding', async () => {
    await client.edit('old.py', `\n${ANNOTATED}`);
    const start = { line: 5, character: 0 };
    const actions = await client.ask('codeAction', 'old.py', 1, 1, {
      range: { start, end: start },
      context: { diagnostics: [], triggerKind: CodeActionTriggerKind.Invoked },
    });
    assert.deepEqual(
      actions.map(({ edit }: any) => edit.changes[client.uri('old.py')][0].range.start.line),
      [5, 5],
    );
  });

  test('a version that makes no sense is named', async () => {
    await client.configure({ mindspore: { version: 'newest' } });
    await client.diagnostics('old.py', 0);
    assert.match(client.messages.join(), /"newest" is not a MindSpore version/);
  });
});

describe('graphstep lint', () => {
  test('prints JSON, SARIF and text, and exits with 1', () => {
    const root = project(TRAINING);
    const { stdout, status } = graphstep(root, ['lint', '.', '--json']);
    const [{ file, line, code, severity }, ...more] = JSON.parse(stdout).findings;
    assert.deepEqual([status, file, line, code, severity, more], [1, 'model/tools.py', 2, 'GS101', 'error', []]);
    const [result] = JSON.parse(graphstep(root, ['lint', 'model', '--sarif']).stdout).runs[0].results;
    const { artifactLocation, region } = result.locations[0].physicalLocation;
    assert.deepEqual([result.ruleId, artifactLocation.uri, region.startLine], ['GS101', 'model/tools.py', 2]);
    assert.match(graphstep(root, ['lint', 'train.py']).stdout, /^model\/tools.py:2:5: error GS101: .*\n +train.py:5/);
  });

  test('takes the version from the requirements, and reads a file saved on Windows', () => {
    const root = project({
      'old.py': `\ufeff${ANNOTATED.replaceAll('\n', '\r\n')}`,
      'requirements.txt': 'mindspore==2.0.0\n',
    });
    assert.match(graphstep(root, ['lint', 'old.py']).stdout, /^old.py:5:5: error GS103/);
    assert.equal(graphstep(root, ['lint', 'old.py', '--mindspore', '2.10.0']).status, 0);
  });

  test('what it cannot read is never clean', () => {
    const root = project({ 'broken.py': 'import mindspore\ndef f(:\n', 'large.py': '#'.repeat(5 << 20) });
    const { stderr, status } = graphstep(root, ['lint', '.']);
    assert.equal(status, 2);
    assert.match(stderr, /broken.py .*line 2 is not valid Python\n.*large.py .*larger than 4 MiB/);
    assert.match(graphstep(root, ['lint', 'absent.py']).stderr, /absent.py cannot be read: it does not exist/);
  });
});
