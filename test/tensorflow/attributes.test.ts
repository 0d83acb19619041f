/** Attributes that are lists, from real TensorFlow. */
import assert from 'node:assert/strict';
import path from 'node:path';
import { describe, test } from 'node:test';
import { openRun } from '../../analyzer/open';
import { graphstep, project, start } from '../record/support';
import { needs, tensorflowPythonPath as python } from '../support/requirements';

function attributesOf(cwd: string, name: string) {
  const nodes = openRun(path.join(cwd, 'out'))
    .ranks[0].graphs()
    .flatMap((graph) => graph.nodes);
  return nodes.find((node) => node.name === name)!.attributes;
}

describe('a list keeps its items', needs('tensorflow'), () => {
  test('in a recording', async () => {
    const cwd = project('test/tensorflow/scripts');
    await graphstep(cwd, 'record', '--python', python(), '--out', 'out', 'attributes.py');
    assert.deepEqual(attributesOf(cwd, 'buckets')['boundaries'], [0.5, 2]);
  });

  test("in a session's dump", async () => {
    const cwd = project('test/tensorflow/scripts');
    await start(cwd, python(), ['attributes.py', path.join(cwd, 'out')]).done;
    assert.deepEqual(attributesOf(cwd, 'pair')['T'], ['float32', 'int32']);
  });
});
