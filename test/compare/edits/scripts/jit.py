"""Convolutions, helper functions and a training step of the script's own, under `jit`."""
import mindspore as ms
import numpy as np
from mindspore import Tensor, nn, ops

ms.set_seed(1)


def blend(x, h, share):
    g = ops.sigmoid(h)
    g = g * share
    return x - g


class Net(nn.Cell):
    def __init__(self):
        super().__init__()
        self.down = nn.Conv2d(2, 4, 3)
        self.norm = nn.BatchNorm2d(4, eps=1e-3, momentum=0.8)
        self.side = nn.Conv2d(4, 4, 1)
        self.up = nn.Conv2d(8, 4, 3)
        self.act = nn.ReLU()
        self.depth = 2

    def construct(self, image):
        x = self.down(image)
        x = self.norm(x)
        h = self.side(x)
        for _ in range(self.depth):
            h = blend(x, h, 0.5)
        if self.depth > 1:
            h = ops.tanh(h)
        both = ops.concat([x, h], axis=1)
        g = self.up(both)
        g = self.act(g)
        g = ops.maximum(g, h)
        return g.mean((2, 3))


net = Net().set_train()
loss_fn = nn.SmoothL1Loss(beta=0.5, reduction="mean")
optimizer = nn.Adam(net.trainable_params(), learning_rate=0.01, beta1=0.8, eps=1e-3)


def forward(image, target):
    guess = net(image)
    loss = loss_fn(guess, target)
    return loss * 2.0


grad_fn = ms.value_and_grad(forward, None, optimizer.parameters)


@ms.jit
def train(image, target):
    loss, grads = grad_fn(image, target)
    grads = ops.clip_by_value(grads, -1.0, 0.02)
    optimizer(grads)
    return loss


data = np.random.RandomState(0).randn(2, 3, 2, 4, 4).astype(np.float32)
for images in data:
    print(float(train(Tensor(images), Tensor(images[:, 0, 0].copy()))))
print(*(np.abs(weight.asnumpy()).sum() for weight in net.get_parameters()))
