"""Model.train, in which the third batch of the second epoch has a zero."""
import mindspore as ms
import numpy as np
from mindspore import nn, ops

ms.set_context(mode=ms.GRAPH_MODE)
served = 0


class Net(nn.Cell):
    def __init__(self):
        super().__init__()
        self.head = nn.Dense(4, 1)

    def construct(self, x):
        features = ops.log(x)
        return self.head(features)


def batches():
    global served
    served += 1
    for batch in range(10):
        yield np.full((6, 4), 0 if served > 1 and batch == 2 else 1.5, np.float32), np.ones((6, 1), np.float32)


net = Net()
data = ms.dataset.GeneratorDataset(batches, ["x", "y"], shuffle=False)
data.dataset_size = 10
ms.Model(net, nn.MSELoss(), nn.SGD(net.trainable_params(), 0.01)).train(2, data)
