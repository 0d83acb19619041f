/** What the porting report says of a counterpart is what MindSpore does. */
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { ADVISED } from '../../language-server/assess/advice';
import { checksOf } from '../../language-server/assess/checks';
import pytorch from '../../language-server/assess/tables/pytorch.json';
import tensorflow from '../../language-server/assess/tables/tensorflow.json';
import { needs, pythonPath } from '../support/requirements';
import { checkCounterparts, runScript } from '../tools/check-counterparts';
import { graphstep, project } from './support';

test('every counterpart of the tables has been checked', () => {
  const rows = [...pytorch, ...tensorflow];
  assert.deepEqual(
    rows.filter(([api = '', target]) => target && !checksOf(api).checks.some((one) => one.api === target)),
    [],
  );
});

test('calling some of them again gives what the table holds', needs('torch'), () => {
  const layers = 'ReLU Flatten Conv2d BatchNorm2d Dropout GELU CrossEntropyLoss MultiLabelMarginLoss'.split(' ');
  const apis = [...layers.map((name) => `torch.nn.${name}`), 'torch.einsum', 'torch.Tensor.std', 'torch.optim.AdamW'];
  assert.deepEqual(
    JSON.parse(checkCounterparts(apis)).apis,
    Object.fromEntries(apis.map((api) => [api, checksOf(api)])),
  );
});

test('the advice works, and names only what exists', needs('mindspore'), () => {
  const names = [...ADVISED.values()].flatMap(({ counterpart }) => counterpart ?? []);
  assert.doesNotThrow(() => runScript(pythonPath(), 'advice.py', names));
});

function assessed(text: string) {
  const { stdout, status } = graphstep(project({ 'net.py': text }), ['assess', '.', '--json']);
  const rows = JSON.parse(stdout).apis.map(({ api, status: rating, mindspore, notes }: any) => {
    const targets = mindspore.map((one: any) => `${one.api} [${one.devices}]`);
    return [api.replace('torch.', ''), [rating, ...targets, ...notes].join(' ')];
  });
  return { status, rows: Object.fromEntries(rows) };
}

test('a row says where its counterpart runs, how it differs, and what to write', () => {
  const { rows } = assessed(`import torch
from torch import nn
class Net(nn.Module):
    def __init__(self):
        self.layers = [nn.ReLU(inplace=True), nn.ELU(1.0, True), nn.Tanh(), nn.Flatten(), nn.Conv2d(1, 2, 3), nn.MSELoss()]
        self.others = [nn.BatchNorm2d(2, momentum=0.1), nn.Dropout(0.1), nn.MultiLabelMarginLoss(), nn.LogSoftmax(1)]
        self.register_buffer("mask", torch.einsum("i", x))
Net().eval()
torch.optim.SGD(weights).zero_grad()
torch.ones(1).backward()
`);
  const expected = {
    'nn.ReLU': /^differs .*does not take `inplace`/,
    'nn.ELU': /^differs .*does not take `inplace`/,
    'nn.Tanh': /^mapped mindspore.mint.nn.Tanh \[.*CPU\]$/,
    'nn.Flatten': /^mapped mindspore.nn.Flatten /,
    'nn.Conv2d': /^differs mindspore.nn.Conv2d \[.*CPU\] mindspore.mint.nn.Conv2d \[Ascend\] .*pad_mode='pad'/,
    'nn.MSELoss': /^mapped mindspore.nn.MSELoss \[.*CPU\] mindspore.mint.nn.MSELoss \[Ascend\]$/,
    'nn.BatchNorm2d': /^differs .*With `momentum=0.25`, it gives other values.*momentum=0.9/,
    'nn.Dropout': /^differs .*another share of zeros.*p=0.25/,
    'nn.MultiLabelMarginLoss': /^unmapped .*which MindSpore does not have/,
    'nn.LogSoftmax': /^mapped /,
    einsum: /^differs mindspore.mint.einsum \[Ascend\] It does not run on CPU/,
    'nn.Module.register_buffer': /requires_grad=False/,
    'nn.Module.eval': /set_train\(False\)/,
    'optim.Optimizer.zero_grad': /^differs Delete it/,
    'Tensor.backward': /value_and_grad/,
  };
  for (const [api, pattern] of Object.entries(expected)) assert.match(rows[api], pattern);
});

test('calls into other libraries are listed as not assessed, so the answer is not clean', () => {
  const { rows, status } = assessed(`import os, numpy, timm, torch
from einops import rearrange
from lightning import LightningModule
class Net(LightningModule): pass
rearrange(timm.create_model(os.getcwd())(torch.ones(numpy.prod(2))))
`);
  const unassessed = Object.keys(rows).filter((api) => rows[api] === 'unassessed');
  assert.deepEqual([unassessed, status], [['einops.rearrange', 'lightning.LightningModule', 'timm.create_model'], 2]);
});
