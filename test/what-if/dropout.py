"""A network with a random operator in the middle. The argument is the debug level."""
import sys

import mindspore as ms
import numpy as np
from mindspore import Tensor, nn, ops

ms.set_context(mode=ms.GRAPH_MODE, debug_level=int(sys.argv[1]))


class Net(nn.Cell):
    def __init__(self):
        super().__init__()
        self.fc1 = nn.Dense(4, 16)
        self.drop = nn.Dropout(p=0.5)
        self.fc2 = nn.Dense(16, 2)

    def construct(self, x):
        h = self.fc1(x)
        kept = self.drop(ops.tanh(h))
        out = self.fc2(kept)
        return ops.square(out).mean()


net = Net()
step = nn.TrainOneStepCell(net, nn.Adam(net.trainable_params())).set_train()
for _ in range(2):
    print(step(Tensor(np.ones((2, 4)), ms.float32)))
