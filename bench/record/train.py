"""Trains LeNet, and prints the mean time of a step once compilation and the first reading of the graph are past."""
import time

import mindspore as ms
import numpy as np
from mindspore import Tensor, nn

WARM_UP = 20
TIMED = 30

ms.set_context(mode=ms.GRAPH_MODE)
ms.set_seed(0)
rng = np.random.default_rng(0)
net = nn.SequentialCell(
    nn.Conv2d(1, 6, 5, pad_mode="valid"),
    nn.ReLU(),
    nn.MaxPool2d(2, 2),
    nn.Conv2d(6, 16, 5, pad_mode="valid"),
    nn.ReLU(),
    nn.MaxPool2d(2, 2),
    nn.Flatten(),
    nn.Dense(400, 120),
    nn.ReLU(),
    nn.Dense(120, 84),
    nn.ReLU(),
    nn.Dense(84, 10),
)
loss = nn.SoftmaxCrossEntropyWithLogits(sparse=True, reduction="mean")
step = nn.TrainOneStepCell(nn.WithLossCell(net, loss), nn.Momentum(net.trainable_params(), 0.01, 0.9))
images = Tensor(rng.normal(size=(32, 1, 32, 32)), ms.float32)
labels = Tensor(rng.integers(0, 10, 32), ms.int32)


def train(steps: int) -> float:
    start = time.perf_counter()
    for _ in range(steps):
        step(images, labels).asnumpy()
    return (time.perf_counter() - start) / steps * 1000


train(WARM_UP)
print("step_ms", train(TIMED))
