"""Trains with a loss scale that is too large at first, and prints a digest of all the state.

With `stuck`, a root is of 0 from step 20 on, so that its gradient breaks and every step is skipped.
"""
import hashlib
import sys

import mindspore as ms
import numpy as np
from mindspore import Tensor, nn

ms.set_context(mode=ms.GRAPH_MODE)
ms.set_seed(1)
random = np.random.default_rng(0)
net = nn.SequentialCell(nn.Dense(4, 8), nn.Tanh(), nn.Dense(8, 1))
drop = nn.Dropout(p=0.5).set_train()
optimizer = nn.Momentum(net.trainable_params(), 0.001, 0.9)
scaler = ms.amp.DynamicLossScaler(2.0**126, 2**40, 1000)
is_stuck = "stuck" in sys.argv
loss_of = nn.MSELoss(reduction="sum")


def forward(x, y):
    loss = loss_of(net(x), y) * (1 + drop(x[0, :1]).sum() * 0.1)
    loss = loss + (net(x) ** 2 * y[0, 0].abs()).sum().sqrt()
    return scaler.scale(loss), loss


gradients_of = ms.value_and_grad(forward, None, optimizer.parameters, has_aux=True)
net.set_train()


@ms.jit
def train_step(x, y):
    (_, loss), gradients = gradients_of(x, y)
    gradients = scaler.unscale(gradients)
    is_finite = ms.amp.all_finite(gradients)
    if is_finite:
        optimizer(gradients)
    scaler.adjust(is_finite)
    return loss


for step in range(200 if is_stuck else 12):
    x = random.normal(size=(6, 4)).astype("float32")
    x[0, 0] *= not is_stuck or step < 20
    print(step, train_step(Tensor(x), Tensor(x[:, :1] * 9)).asnumpy().tolist())
print(hashlib.sha1(b"".join(weight.asnumpy().tobytes() for weight in optimizer.get_parameters())).hexdigest())
