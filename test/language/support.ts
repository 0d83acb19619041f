import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { temporaryFolder } from '../support/temporary-folder';

export const FIXTURES = path.resolve('test/fixtures/graph-mode');
export const CLI = path.resolve('dist/cli.js');

export const fixture = (name: string): string => fs.readFileSync(path.join(FIXTURES, name), 'utf8');

/** A new folder with these files in it. */
export function project(files: Record<string, string | Buffer>): string {
  const root = temporaryFolder();
  for (const [name, text] of Object.entries(files)) {
    fs.mkdirSync(path.dirname(path.join(root, name)), { recursive: true });
    fs.writeFileSync(path.join(root, name), text);
  }
  return root;
}

export function graphstep(cwd: string, args: string[], input?: string) {
  const env = { ...process.env, VIRTUAL_ENV: '', CONDA_PREFIX: '' };
  return spawnSync(process.execPath, [CLI, ...args], { cwd, env, input, encoding: 'utf8' });
}

/** A training script whose network reaches a `try` through a sub-cell and a helper in other files. */
export const TRAINING = {
  'train.py': `import mindspore as ms
from model.net import Net

ms.set_context(mode=ms.GRAPH_MODE)
Net()(ms.Tensor([1.0]))
`,
  'model/__init__.py': '',
  'model/net.py': `from mindspore import nn
from .tools import guarded

class Block(nn.Cell):
    def construct(self, x):
        return guarded(x)

class Net(nn.Cell):
    def __init__(self):
        super().__init__()
        self.blocks = nn.SequentialCell([Block()])

    def construct(self, x):
        return self.blocks(x)
`,
  'model/tools.py': `def guarded(x):
    try:
        return x + 1
    except ValueError:
        return x

def eager(x):
    del x
`,
};

export const TORCH = `import torch
from torch import nn

class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.pool = nn.MaxPool2d(2)
        self.bias = torch.zeros(3, device="cpu")

    def forward(self, x):
        return torch.fft.rfft(x.view(-1)) + torch.zeros(1)
`;
