/** Ports to MindSpore beside their references. CI tries a part of the planted faults, and GRAPHSTEP_ALL_PORTS=1 all. */
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { describe, test } from 'node:test';
import { needs } from '../support/requirements';
import { portOf } from './check-port';
import { PORTS } from './ports';

const ALWAYS = ['transformer faithful', 'transformer 0', 'cnn 0', 'keras faithful', 'unet 0'];
const isTried = (name: string) => process.env.GRAPHSTEP_ALL_PORTS === '1' || ALWAYS.includes(name);

for (const [name, { reference, variants }] of Object.entries(PORTS)) {
  describe(name, needs(name === 'resnet' ? 'mindspore models' : reference), () => {
    const port = portOf(name);
    if (isTried(`${name} faithful`)) test('a faithful port agrees', async () => void (await port.assertFaithful()));
    for (const [index, faults] of variants.entries()) {
      if (isTried(`${name} ${index}`))
        test(`${faults.length} faults are each found at their line`, async () => void (await port.assertFinds(faults)));
    }
    if (name !== 'transformer') return;

    test('layers that only their names could tell apart need a mapping', async () => {
      const edits = [
        ['self.wq', 'self.one'],
        ['self.wk', 'self.two'],
      ] as const;
      const { status, stderr } = await port.record(edits);
      assert.equal(status, 2);
      assert.match(stderr, /"encoders\.0\.attn\.two": "layers\.0\.attention\.query or layers\.0\.attention\.key"/);
      const mapping = Object.fromEntries([0, 1].map((i) => [`encoders.${i}.attn.one`, `layers.${i}.attention.query`]));
      fs.writeFileSync(path.join(port.folder(), 'names.json'), `\ufeff${JSON.stringify(mapping)}\r\n`);
      const compared = await port.compare(edits, ['--mapping', 'names.json']);
      assert.equal(compared.status, 0, compared.text);
    });
  });
}
