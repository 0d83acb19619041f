"""Recomputation, a hand-written gradient, mixed precision and second derivatives."""
import mindspore as ms
from blocks import Block, random, train
from mindspore import nn


class Reversed(nn.Cell):
    def construct(self, x):
        y = x * 3
        return y

    def bprop(self, x, out, dout):
        return (-dout,)


class Net(nn.Cell):
    def __init__(self, middle):
        super().__init__()
        self.first, self.middle, self.last = Block(), middle, Block(2)

    def construct(self, x):
        u = self.middle(self.first(x))
        v = self.last(u)
        return v.square().mean()


recomputed = Net(Reversed())
# An eager run would go through the cell's lines again in its backward pass.
if ms.get_context("mode") == ms.GRAPH_MODE:
    recomputed.first.recompute()
train(recomputed, random(2, 4))
train(ms.amp.auto_mixed_precision(Net(nn.BatchNorm1d(4)), "O2"), random(3, 4))

field = Block()


def potential(x):
    y = field(x)
    return y.sum()


def slope(x):
    first = ms.grad(potential)(x)
    return first.sum()


def residual(x):
    second = ms.grad(slope)(x)
    return (second * second).mean() + potential(x)


optimizer = nn.SGD(field.trainable_params(), 0.1)
with_gradients = ms.value_and_grad(residual, None, optimizer.parameters)


@ms.jit
def step(x):
    loss, gradients = with_gradients(x)
    optimizer(gradients)
    return loss


for _ in range(2):
    print(step(random(3, 4)))
