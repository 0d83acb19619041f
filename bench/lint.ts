import fs from 'node:fs';
import path from 'node:path';
import { loadTreeSitter } from '../analyzer/python/parse';
import { Linter } from '../language-server/lint/linter';
import { Workspace } from '../language-server/workspace';
import { temporaryFolder } from '../test/support/temporary-folder';
import { type Benchmark, ratio, timed } from './measure';

const LINES = 2000;

/** A synthetic model file without comments, in which every line is code that the checks must walk. */
function model(): string {
  let text = 'import mindspore as ms\nfrom mindspore import nn, ops\nms.set_context(mode=ms.GRAPH_MODE)\n';
  for (let i = 0; text.split('\n').length < LINES; i++) {
    text += `
def gate${i}(x, scale=1.0):
    return x * ops.sigmoid(x * scale)

class Block${i}(nn.Cell):
    def __init__(self, width, residual=True):
        super().__init__()
        self.inner = ${i % 4 === 0 ? 'nn.Identity()' : `Block${i - 1}(width)`}
        self.norm = nn.LayerNorm((width,))
        self.layers = nn.CellList([nn.Dense(width, width) for _ in range(3)])
        self.residual = residual

    def construct(self, x, mask=None):
        batch, length, width = x.shape
        h = self.norm(self.inner(x)).reshape(batch * length, width)
        for layer in self.layers:
            h = gate${i}(layer(h), scale=1.7)
        if mask is not None:
            h = h * mask.astype(h.dtype)
        h = h.reshape(batch, length, width)
        return x + h if self.residual else h
`;
  }
  return text;
}

export const benchmark: Benchmark = {
  description: `checking a file of ${LINES} lines again after an edit, against parsing it`,
  async run() {
    const parser = await loadTreeSitter();
    const root = temporaryFolder();
    const [file, text] = [path.join(root, 'model.py'), model()];
    fs.writeFileSync(file, text);
    const workspace = new Workspace([root], parser);
    const linter = new Linter(workspace, { version: '2.10' });
    let edits = 0;
    const edited = () => text.replace('    return x * ops.sigmoid', `    del v${edits++}\n$&`);
    const recheck = () => {
      workspace.edit(file, edited());
      if (linter.check([file]).findings.length !== 1) throw new Error('The edit was not found.');
    };
    const parse = () => parser.parse(edited())?.delete();
    return [
      await ratio(
        'recheck',
        3,
        40,
        () => timed(recheck),
        () => timed(parse),
      ),
    ];
  },
};
