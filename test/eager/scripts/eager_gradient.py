"""A compiled cell under an eager gradient, and an update written by hand that divides by zero in step 1."""
import mindspore as ms
import numpy as np
from mindspore import nn, ops


class Body(nn.Cell):
    def __init__(self):
        super().__init__()
        self.fc = nn.Dense(4, 3)

    @ms.jit
    def construct(self, x):
        return ops.tanh(self.fc(x))


net = Body()
gradients_of = ms.value_and_grad(lambda x: net(x).square().sum(), None, net.trainable_params())
for i in range(3):
    loss, gradients = gradients_of(ms.Tensor(np.ones((2, 4)), ms.float32))
    for weight, gradient in zip(net.trainable_params(), gradients):
        change = gradient / (gradient.abs().max() * (i - 1))
        ops.assign_sub(weight, 0.1 * change)
