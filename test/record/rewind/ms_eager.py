"""The gradient is compiled, and the update is eager. Its gradients are scaled by NaN in step 12."""
import mindspore as ms
import numpy as np
from mindspore import Tensor, nn, ops

net = nn.Dense(4, 1)
optimizer = nn.SGD(net.trainable_params(), 0.01)
gradients_of = ms.value_and_grad(net, None, optimizer.parameters)


@ms.jit
def backward(x):
    return gradients_of(x)


for step in range(20):
    loss, gradients = backward(Tensor(np.ones((2, 4)), ms.float32))
    scale = ops.sqrt(loss.sum() * 0 + 11 - step)
    optimizer(tuple(gradient * scale for gradient in gradients))
