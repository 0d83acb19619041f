"""What the scripts of this folder share."""
import mindspore as ms
import numpy as np
from mindspore import Tensor, nn, ops

ms.set_context(mode=ms.GRAPH_MODE)
ms.set_seed(0)
rng = np.random.default_rng(0)


def random(*shape):
    return Tensor(rng.normal(size=shape), ms.float32)


def train(net, *batch):
    step = nn.TrainOneStepCell(net, nn.Adam(net.trainable_params(), 0.01)).set_train()
    for _ in range(2):
        print(step(*batch))


class Block(nn.Cell):
    def __init__(self, shift=1):
        super().__init__()
        self.fc = nn.Dense(4, 4)
        self.shift = shift
        self.scale = ms.Parameter(random(4))

    def construct(self, x):
        rows, columns = x.shape
        hidden = self.fc(x)
        y = ops.tanh(hidden) * self.scale + self.shift
        return y.reshape(rows, columns)
