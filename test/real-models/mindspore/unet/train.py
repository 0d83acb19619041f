# mindflow-gpu 0.2.0: a U-Net under jit
import numpy as np
import mindspore as ms
from mindspore import nn, Tensor

ms.set_context(mode=ms.GRAPH_MODE)
ms.set_seed(0)
np.random.seed(0)
rng = np.random.default_rng(0)


def rand(*shape):
    return Tensor(rng.normal(size=shape), ms.float32)


from bare import bare
bare("mindflow")
from mindflow.cell import UNet2D
net = UNet2D(2, 2, 4)
net.set_train()
loss_fn = nn.MSELoss()
optimizer = nn.Momentum(net.trainable_params(), 1e-4, 0.9)


def forward(x, y):
    out = net(x)
    return loss_fn(out, y)


grad_fn = ms.value_and_grad(forward, None, optimizer.parameters)


@ms.jit
def step(x, y):
    loss, grads = grad_fn(x, y)
    optimizer(grads)
    return loss


for _ in range(2):
    print("loss", step(rand(2, 32, 32, 2), rand(2, 32, 32, 2)))
