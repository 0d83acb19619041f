"""A small convolutional network. The last of its 300 batches has a zero under the logarithm. It can be given `dropout`."""
import sys

import mindspore as ms
import numpy as np
from mindspore import Tensor, nn, ops

ms.set_context(mode=ms.GRAPH_MODE)
ms.set_seed(1)


class Net(nn.Cell):
    def __init__(self):
        super().__init__()
        layers = [nn.Conv2d(3, 32, 3), nn.BatchNorm2d(32), nn.ReLU(), nn.Conv2d(32, 32, 3), nn.ReLU(), nn.MaxPool2d(4, 4), nn.Flatten()]
        self.body = nn.SequentialCell(*layers, nn.Dropout(p=0.3 * ("dropout" in sys.argv)), nn.Dense(32 * 64, 10))

    def construct(self, images):
        scaled = ops.log(images)
        return self.body(scaled)


net = Net()
train = nn.TrainOneStepCell(nn.WithLossCell(net, nn.CrossEntropyLoss()), nn.Adam(net.trainable_params())).set_train()
random = np.random.default_rng(0)
for step in range(300):
    images = random.uniform(0.1, 2, (32, 3, 32, 32))
    images[0, 0, 0, 0] *= step < 299
    train(Tensor(images, ms.float32), Tensor(random.integers(0, 10, 32), ms.int32)).asnumpy()
