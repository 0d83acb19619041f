import assert from 'node:assert/strict';
import path from 'node:path';
import { test } from 'node:test';
import { parse } from 'csv-parse/sync';
import fc from 'fast-check';
import { loadTreeSitter } from '../../analyzer/python/parse';
import { assess } from '../../language-server/assess/assessment';
import { canonical, isListed } from '../../language-server/assess/mapping';
import aliases from '../../language-server/assess/tables/aliases.json';
import pytorch from '../../language-server/assess/tables/pytorch.json';
import tensorflow from '../../language-server/assess/tables/tensorflow.json';
import { Workspace } from '../../language-server/workspace';
import { fuzz } from '../support/fuzz';
import { startServer } from './lsp-client';
import { graphstep, project, TORCH } from './support';

/** Each use in `main.py` as `line:api`, with a question mark if it is uncertain. */
async function uses(text: string, others: Record<string, string> = {}): Promise<string[]> {
  const root = project({ 'main.py': text, ...others });
  const { entries } = assess(new Workspace([root], await loadTreeSitter()), [path.join(root, 'main.py')], []);
  return entries
    .flatMap((entry) => entry.uses)
    .sort((a, b) => a.line - b.line || a.column - b.column)
    .map(({ line, api, uncertain }) => `${line}:${api}${uncertain ? '?' : ''}`);
}

const CASES: [string, string, string, Record<string, string>?][] = [
  ['an import alias', 'import torch.nn.functional as F\nF.relu(x)', '2:torch.nn.functional.relu'],
  ['a renamed member', 'from torch import cat as join\njoin(a)', '2:torch.cat'],
  [
    'an assigned alias',
    'import torch\nF = torch.nn.functional\nact = F.gelu\nact(x)\nact(y)',
    '4:torch.nn.functional.gelu 5:torch.nn.functional.gelu',
  ],
  [
    'an alias chosen by a branch',
    'from torch import nn\nif a:\n  k = nn.ReLU\nelse:\n  k = nn.GELU\nk()',
    '3:torch.nn.ReLU 6:torch.nn.GELU',
  ],
  ['a star import', 'from torch.nn import *\nLinear(1, 2)\nprint(1)', '2:torch.nn.Linear'],
  ['a shadowing parameter', 'from torch import nn\ndef f(nn):\n  return nn.Linear(1)', ''],
  ['strings and comments', 'import torch\n"torch.cat"  # torch.cat\n"a b".split()', ''],
  ["another library's names", 'import torch, numpy as np\nnp.ones(3).sum()\nnp.sum(a)', ''],
  ['an optional import', 'try:\n  import torch\nexcept ImportError:\n  torch = None\ntorch.ones(1)', '5:torch.ones'],
  [
    'a re-export',
    'from compat import layers\nlayers.Conv2d()',
    '2:torch.nn.Conv2d',
    { 'compat.py': 'from torch import nn as layers' },
  ],
  [
    'a circle of stars',
    'from a import *\nnn.ReLU(b)',
    '2:torch.nn.ReLU',
    { 'a.py': 'from main import *\nfrom torch import nn' },
  ],
  [
    'a decorator and a setting',
    'import torch\n@torch.no_grad()\ndef f(): pass\ntorch.backends.cudnn.benchmark = True',
    '2:torch.autograd.no_grad 4:torch.backends.cudnn.benchmark',
  ],
  [
    'typed and untyped tensors',
    'import torch\ndef f(a: torch.Tensor, b):\n  a.view(2).sum()\n  b.view(2)',
    '2:torch.Tensor 3:torch.Tensor.view 3:torch.Tensor.sum 4:torch.Tensor.view?',
  ],
  [
    'a module of another file, and its own members',
    'from net import Net\nm = Net()\nm.parameters()\nm.fc(x)\nm.train()',
    '3:torch.nn.Module.parameters',
    { 'net.py': 'import torch\nclass Net(torch.nn.Module):\n  def train(self): pass' },
  ],
  [
    'TensorFlow short names',
    'import tensorflow as t\nt.matmul(a, b)\nt.reduce_sum(a)',
    '2:tf.linalg.matmul 3:tf.math.reduce_sum',
  ],
  [
    'TensorFlow 1',
    'import tensorflow.compat.v1 as tf\ntf.nn.relu(a)\ntf.scatter_mul(a)\ntf.Session()',
    '2:tf.nn.relu 3:tf.compat.v1.scatter_mul 4:tf.compat.v1.Session',
  ],
  [
    'Keras',
    'from keras import layers, models, datasets\nmodels.Sequential([layers.LSTM(1)]).fit(x)\ndatasets.mnist.load_data()',
    '2:tf.keras.Sequential 2:tf.keras.layers.LSTM 2:tf.keras.Model.fit 3:tf.keras.datasets.mnist',
  ],
  [
    'a dataset chain',
    'import tensorflow as tf\ntf.data.Dataset.from_tensor_slices(a).map(f).batch(2)',
    '2:tf.data.Dataset.from_tensor_slices 2:tf.data.Dataset.map 2:tf.data.Dataset.batch',
  ],
];
for (const [name, text, expected, others] of CASES) {
  test(`resolves ${name}`, async () => assert.equal((await uses(text, others)).join(' '), expected));
}

test('every API of the tables is found under any way of importing it', async () => {
  const apis = [...new Set([...pytorch, ...tensorflow].map(([api]) => api))];
  assert.deepEqual(
    apis.filter((api) => canonical(api) !== api),
    [],
  );
  assert.deepEqual(
    Object.values(aliases).filter((api) => !isListed(api)),
    ['tf.keras.Sequential'],
  );
  await fc.assert(
    fc.asyncProperty(fc.constantFrom(...apis), fc.nat(), async (api, cut) => {
      const parts = api.replace(/^tfp/, 'tensorflow_probability').replace(/^tf/, 'tensorflow').split('.');
      const at = 1 + (cut % (parts.length - 1));
      const text = `from ${parts.slice(0, at).join('.')} import ${parts[at]} as it\n${['it', ...parts.slice(at + 1)].join('.')}()`;
      assert.deepEqual(await uses(text), [`2:${api}`]);
    }),
    fuzz(200),
  );
});

test('graphstep assess prints JSON, CSV and Markdown', () => {
  const root = project({ '=net.py': TORCH });
  const { stdout, status } = graphstep(root, ['assess', '.', '--json']);
  const { apis, summary } = JSON.parse(stdout);
  assert.equal(status, 1);
  assert.deepEqual(
    apis.map((one: any) => `${one.api} ${one.status} ${one.count}${one.uncertain ? '?' : ''}`),
    [
      'torch.fft.rfft unmapped 1',
      'torch.zeros differs 2',
      'torch.nn.MaxPool2d differs 1',
      'torch.nn.Module mapped 1',
      'torch.Tensor.view mapped 1?',
    ],
  );
  assert.deepEqual(summary.mapped, { apis: 1, uses: 1 });
  assert.deepEqual(apis[1].places[0], { file: '=net.py', line: 8, column: 21, parameters: ['device'] });

  const [, , pool] = parse<any>(graphstep(root, ['assess', '.', '--format', 'csv']).stdout, { columns: true });
  assert.deepEqual([pool.mindspore, pool.places], ['mindspore.nn.MaxPool2d', "'=net.py:7"]);
  const markdown = graphstep(root, ['assess', '=net.py']).stdout;
  assert.match(markdown, /## No known mapping\n[^#]*ops\.Custom[^#]*`torch.fft.rfft` \| +\| 1 \| =net.py:11/);
  assert.match(markdown, /untyped values are uncertain/);
});

test('hovers show only once assessment is switched on, and the report links to its places', async (t) => {
  const root = project({ 'net.py': TORCH });
  const client = await startServer(root);
  t.after(() => client.stop());
  await client.open('net.py');
  assert.equal(await client.ask('hover', 'net.py', 7, 26), null);
  await client.configure({ migration: { hovers: true } });
  assert.match((await client.ask('hover', 'net.py', 7, 26)).contents.value, /with differences.*mindspore.nn.MaxPool2d/);
  assert.match((await client.ask('hover', 'net.py', 11, 34)).contents.value, /Tensor.view.*uncertain/s);
  const report = await client.request('graphstep/assess', { paths: [root], format: 'markdown', linked: true });
  assert.match(report, /\[net.py:11\]\(<command:graphstep.openPlace\?/);
  await assert.rejects(
    client.request('graphstep/assess', { paths: [path.join(root, 'gone')], format: 'csv' }),
    /does not exist/,
  );
});
