"""Compiled code reads a Python number once. Its weights and data are unseeded."""
import sys

import mindspore as ms
from mindspore import nn, ops

SCHEDULE = {"scale": 1.0}
net = nn.SequentialCell(nn.Dense(4, 8), nn.Tanh(), nn.Dense(8, 2))
optimizer = nn.SGD(net.trainable_params(), 0.1)


def forward(x, y):
    out = net(x)
    scaled = out * SCHEDULE["scale"]
    return ops.mse_loss(scaled, y)


gradients_of = ms.value_and_grad(forward, None, optimizer.parameters)


@ms.jit
def train_step(x, y):
    loss, gradients = gradients_of(x, y)
    optimizer(gradients)
    return loss


while True:
    train_step(ops.randn(5, 4), ops.randn(5, 2))
    SCHEDULE["scale"] *= float(sys.argv[1])
