/** Dumps that real TensorFlow wrote without the NaN of their run. */
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { describe, test } from 'node:test';
import { graphstep } from '../record/support';
import { needs, tensorflowPythonPath } from '../support/requirements';
import { temporaryFolder } from '../support/temporary-folder';

function traceOf(kind: string) {
  const dump = temporaryFolder();
  execFileSync(tensorflowPythonPath(), ['test/tensorflow/scripts/blind.py', dump, kind], { stdio: 'pipe' });
  return graphstep(dump, 'trace', '.');
}

describe('a trace cannot tell', needs('tensorflow'), () => {
  for (const kind of ['filtered', 'cast', 'quotient']) {
    test(`where a filter left the loss out of a health mode: ${kind}`, async () => {
      const { status, stdout } = await traceOf(kind);
      assert.equal(status, 2);
      assert.match(stdout, /could not be checked/);
    });
  }

  test('where eager operators filled the ring buffer', async () => {
    const { status, stderr } = await traceOf('ring');
    assert.equal(status, 2);
    assert.match(stderr, /execution: it has exactly the 1000 records.*circular_buffer_size=-1/);
  });
});
