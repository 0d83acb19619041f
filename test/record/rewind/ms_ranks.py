"""Usage: ms_ranks.py STEPS [CASE ...]. Data-parallel training. Each rank prints each loss, and at the end a digest of its weights.

`data`: rank 1's batch of step 20 has a zero. `local`: that reaches only a result of its own. `evaluate`: rank 0 evaluates alone.
"""
import hashlib
import sys

import mindspore as ms
import mindspore.communication
import numpy as np
from mindspore import Tensor, nn, ops

steps, cases = int(sys.argv[1]), sys.argv[2:]
ms.set_seed(0)
is_local = "local" in cases
ms.communication.init("mccl")
rank = ms.communication.get_rank()
all_reduce = ops.AllReduce()
net = nn.Dense(4, 1)
optimizer = nn.Momentum(net.trainable_params(), 0.01, 0.9)


def forward(x, scale):
    bonus = ops.log(scale).sum()
    loss = (net(x) ** 2).mean() * (2 if is_local else 2 + bonus)
    return loss, bonus


gradients_of = ms.value_and_grad(forward, None, optimizer.parameters, has_aux=True)


@ms.jit
def train_step(x, scale):
    (loss, bonus), gradients = gradients_of(x, scale)
    optimizer((all_reduce(gradients[0]), all_reduce(gradients[1])))
    return loss, bonus


@ms.jit
def evaluate(x):
    return net(x).mean()


random = np.random.default_rng(rank)
for step in range(steps):
    x = Tensor(random.normal(size=(6, 4)), ms.float32)
    scale = Tensor([0.0 if "data" in cases and (rank, step) == (1, 20) else 1.0], ms.float32)
    print(f"rank {rank} step {step} {train_step(x, scale)[0].asnumpy().tolist()}", flush=True)
    if "evaluate" in cases and (rank, step) == (0, 5):
        for _ in range(3):
            evaluate(x)
print(f"rank {rank}", hashlib.sha1(b"".join(weight.asnumpy().tobytes() for weight in net.get_parameters())).hexdigest())
