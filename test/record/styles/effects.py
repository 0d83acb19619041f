"""Side effects that the compiler orders, merges or drops: counters, `vmap`, random operators and an export."""
import os
import tempfile

import mindspore as ms
import numpy as np
from blocks import Block, random, train
from mindspore import Tensor, nn, ops


def square(row):
    return (row * row).sum()


class Mapped(nn.Cell):
    def __init__(self):
        super().__init__()
        self.block, self.norm = Block(), nn.BatchNorm1d(4)
        self.calls = ms.Parameter(Tensor(0.0), requires_grad=False)

    def construct(self, x):
        ops.assign_add(self.calls, Tensor(1.0))
        norms = ms.vmap(square)(x)
        hidden = self.norm(self.block(x))
        return (hidden * hidden * hidden).sum() + norms.sum()


class Counting(nn.TrainOneStepCell):
    def __init__(self, net):
        super().__init__(net, nn.SGD(net.trainable_params(), 0.1))
        self.before, self.between, self.after = (ms.Parameter(Tensor(0.0), name=name) for name in "abc")

    def construct(self, x):
        ops.assign_add(self.before, Tensor(1.0))
        loss = self.network(x)
        ops.assign_add(self.between, Tensor(1.0))
        gradients = self.grad(self.network, self.weights)(x, ops.ones_like(loss))
        ops.assign_add(self.after, Tensor(1.0))
        self.optimizer(gradients)
        return loss


class Noisy(nn.Cell):
    def __init__(self):
        super().__init__()
        self.block, self.dropout = Block(), nn.Dropout(p=0.3)

    def construct(self, x):
        noise = ops.randn(2, 4)
        return self.dropout(self.block(x + noise)).square().mean()


ramp = Tensor(np.arange(12).reshape(3, 4), ms.float32)
train(Mapped(), ramp)
counting = Counting(Block()).set_train()
print(counting(ramp), counting(ramp))
train(Noisy(), random(2, 4))
with tempfile.TemporaryDirectory() as folder:
    ms.export(Block(), ramp, file_name=os.path.join(folder, "block"), file_format="MINDIR")
    with open(os.path.join(folder, "block.mindir"), "rb") as file:
        print("marks in the export:", file.read().count(b"Identity"))
