"""Eight sigmoid layers, whose gradients fade towards the input. Each step prints what the timeline should show."""
import json

import mindspore as ms
import numpy as np
from mindspore import Tensor, nn, ops

ms.set_context(mode=ms.GRAPH_MODE)


class Deep(nn.Cell):
    def __init__(self):
        super().__init__()
        self.layers = nn.CellList([nn.Dense(6, 6, has_bias=False) for _ in range(7)])
        self.head = nn.Dense(6, 1)

    def construct(self, x, y):
        h = x
        for layer in self.layers:
            h = ops.sigmoid(layer(h))
        error = self.head(h) - y
        return (error * error).mean()


rng = np.random.default_rng(0)
net = Deep()
for weight in net.trainable_params():
    weight.set_data(Tensor(rng.normal(0, 0.3, weight.shape), ms.float32))
rate = 0.04
step = nn.TrainOneStepCell(net, nn.SGD(net.trainable_params(), rate))
for i in range(12):
    x = rng.normal(size=(8, 6)) * (1 + i / 4)
    before = np.concatenate([weight.asnumpy().ravel() for weight in net.head.trainable_params()])
    loss = step(Tensor(x, ms.float32), Tensor(2 + rng.normal(0, 0.3, (8, 1)), ms.float32))
    change = np.concatenate([weight.asnumpy().ravel() for weight in net.head.trainable_params()]) - before
    figures = {
        "loss": loss.asnumpy(),
        "gradient": np.sqrt(np.mean((change / rate) ** 2)),
        "update": np.abs(change).mean() / np.abs(before).mean(),
        "x": np.percentile(x, [0, 5, 25, 50, 75, 95, 100]),
    }
    print(json.dumps({name: np.round(np.float64(value), 5).tolist() for name, value in figures.items()}))
