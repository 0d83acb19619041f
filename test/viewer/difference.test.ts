import assert from 'node:assert/strict';
import { test } from 'node:test';
import { cellsOf } from '../../analyzer/viewer/excerpts';
import { summarise } from '../../analyzer/viewer/scans';
import { parseSlice } from '../../analyzer/viewer/slice';
import { openFile } from '../../analyzer/viewer/source';
import { arrayFile, expected } from './support';

function difference(names: string[], slice: string) {
  const [source, other] = names.map((name) => {
    const content = openFile(arrayFile(name));
    assert(content.kind === 'elements');
    return content.source;
  });
  return { source, ranges: parseSlice(source.shape, slice), against: { source: other, rtol: 1e-5, atol: 1e-8 } };
}

for (const names of [
  ['fortran', 'big-endian'],
  ['big-endian', 'fortran'],
]) {
  test(`a difference pairs elements by index, whichever order each file has: ${names.join(' minus ')}`, async () => {
    const { texts, far } = expected.mixedOrders[names[0]];
    assert.deepEqual(cellsOf(difference(names, ':, 1:, ::-2')).texts, texts);
    assert.equal((await summarise(difference(names, ''), new AbortController().signal)).far, far);
  });
}
