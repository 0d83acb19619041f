"""Usage: ms_train.py STEPS [CASE ...]. It prints each loss, and at the end a digest of all the state.

`data`: the batch of step 30 has a zero. `mask`: a dropout makes the zero, in a few steps only. `unseeded` adds a wide dropout.
`swallowed`: a comparison takes a NaN in every step. `slow` makes steps longer. `evaluate` switches the network's mode between the steps.
`ask` reads a line before steps 20 and 40. The other dropouts are of one element: on CPU, threads race for a wider one's random numbers.
"""
import hashlib
import sys

import mindspore as ms
import numpy as np
from mindspore import Tensor, nn, ops

steps, cases = int(sys.argv[1]), sys.argv[2:]
if "unseeded" not in cases:
    ms.set_seed(3)
random = np.random.default_rng(0)
ballast = Tensor(np.full((700, 700) if "slow" in cases else (1, 1), 1e-3, np.float32))
is_masked, is_swallowed = "mask" in cases, "swallowed" in cases


class Net(nn.Cell):
    def __init__(self):
        super().__init__()
        self.body = nn.SequentialCell(nn.Dense(4, 8), nn.BatchNorm1d(8), nn.Tanh())
        self.wide = nn.Dropout(p=0.3 if "unseeded" in cases else 0.0)
        self.drop = nn.Dropout(p=0.5)
        self.rare = nn.Dropout(p=0.01 if is_masked else 0.0)
        self.head = nn.Dense(8, 1)

    def construct(self, x, scale):
        out = self.head(self.wide(self.body(x))) + self.drop(scale)
        kept = self.rare(scale)
        bonus = ops.log(kept)
        if is_swallowed:
            bonus = bonus + (ops.sqrt(-kept) > 0).astype(ms.float32)
        loss = (out * out).mean() * (2 + bonus.sum())
        return loss


net = Net().set_train()
optimizer = nn.Adam(net.trainable_params(), nn.exponential_decay_lr(0.01, 0.9, steps, 5, 1))
gradients_of = ms.value_and_grad(net, None, optimizer.parameters)


@ms.jit
def train_step(x, scale, big):
    loss, gradients = gradients_of(x, scale)
    optimizer(gradients)
    return loss, ops.matmul(big, big).sum()


@ms.jit
def evaluate(x):
    return net.body(x).mean()


for step in range(steps):
    if "ask" in cases and step in (20, 40):
        print(f"before {step}?")
        sys.stdin.readline()
    x = Tensor(random.normal(size=(6, 4)), ms.float32)
    scale = Tensor([0.0 if "data" in cases and step == 30 else 1.0], ms.float32)
    loss, _ = train_step(x, scale, ballast)
    print(step, loss.asnumpy().tolist())
    if "evaluate" in cases and step % 29 == 0:
        net.set_train(False)
        evaluate(x)
        net.set_train()
state = [*net.get_parameters(), *optimizer.get_parameters()]
print(hashlib.sha1(b"".join(weight.asnumpy().tobytes() for weight in state)).hexdigest())
