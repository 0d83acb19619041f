import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import { onlyDefines } from '../../extension/record/definitions';
import { listDumps, sampleFolder } from '../support/fixtures';

test("a model's file only defines things", () => {
  const code = `"""A network.\r\nrun it elsewhere\r\n"""\r\nfrom mindspore import (\n    nn,\n)\n__all__ = ["Net"]\nWIDTH: int = 4\n\n@register\nclass Net(nn.Cell):\n    pass\n`;
  assert.equal(onlyDefines(code), true);
  for (const more of ['main()', 'if __name__ == "__main__":\n    main()', 'loss = Net()(1)', 'define()']) {
    assert.equal(onlyDefines(code + more), false, more);
  }
});

test('every training script of the fixtures runs something', () => {
  const scripts = listDumps().map(({ name }) => path.join(sampleFolder(name), 'train.py'));
  assert.deepEqual(
    scripts.filter((script) => onlyDefines(fs.readFileSync(script, 'utf8'))),
    [],
  );
});
