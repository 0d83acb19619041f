import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { describe, test } from 'node:test';
import { isWithin } from '../../analyzer/common/paths';
import { nearbyDumps } from '../../extension/nearby-dumps';
import { temporaryFolder } from '../support/temporary-folder';

/** A project with a copy of the example's dump in each of the folders. */
function project(...dumps: string[]) {
  const root = temporaryFolder();
  fs.mkdirSync(path.join(root, 'app/src/models'), { recursive: true });
  for (const dump of dumps) fs.cpSync('examples/nan_log/dump', path.join(root, dump), { recursive: true });
  return async (start: string, limit: string) =>
    (await nearbyDumps(path.join(root, start), path.join(root, limit))).map((dump) => path.relative(root, dump));
}

describe('finding a dump near a file', () => {
  test('climbs as far as the workspace folder', async () => {
    assert.deepEqual(await project('app/out')('app/src/models', 'app'), [path.join('app', 'out')]);
  });

  test('prefers the nearest', async () => {
    assert.deepEqual(await project('app/out', 'app/src/run')('app/src/models', 'app'), [
      path.join('app', 'src', 'run'),
    ]);
  });

  test('never leaves the workspace folder', async () => {
    assert.deepEqual(await project('elsewhere')('app/src/models', 'app'), []);
  });

  test('does not take a name that starts alike for a child', () => {
    assert.equal(isWithin('/data/app', '/data/app2'), false);
    assert.equal(isWithin('/data/app', '/data/app/..dump'), true);
  });
});
