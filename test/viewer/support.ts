/** What the tests of the tensor viewer and the timeline share. */
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import type { Locator } from 'playwright-core';
import { temporaryFolder } from '../support/temporary-folder';

export const arrayFile = (name: string): string => path.resolve(`test/viewer/arrays/${name}.npy`);

/** What NumPy says of the arrays. */
export const expected = JSON.parse(fs.readFileSync('test/viewer/arrays/expected.json', 'utf8'));

/** Waits until an element's text matches. */
export async function shows(element: Locator, text: string | RegExp): Promise<void> {
  await element
    .filter({ hasText: text })
    .first()
    .waitFor()
    .catch(async () => assert.fail(`Expected ${text}, and found ${JSON.stringify(await element.allTextContents())}.`));
}

/** A SYNTHETIC float32 array of zeros, but for the values given by position. The file is sparse, so it takes no room. */
export function sparseArray(shape: number[], values: Record<number, number>, folder = temporaryFolder()): string {
  const file = path.join(folder, 'huge.npy');
  const text = `{'descr': '<f4', 'fortran_order': False, 'shape': (${shape.join(', ')},), }`;
  const descriptor = fs.openSync(file, 'w');
  fs.writeSync(descriptor, Buffer.from(`\x93NUMPY\x01\x00\x76\x00${text.padEnd(117)}\n`, 'latin1'));
  fs.ftruncateSync(descriptor, 128 + 4 * shape.reduce((a, b) => a * b));
  for (const [position, value] of Object.entries(values)) {
    fs.writeSync(descriptor, Float32Array.of(value), 0, 4, 128 + 4 * Number(position));
  }
  fs.closeSync(descriptor);
  return file;
}
