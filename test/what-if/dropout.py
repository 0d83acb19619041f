"""A network with state and a random operator in the middle. The argument is the debug level."""
import json
import sys

import mindspore as ms
import numpy as np
from mindspore import Tensor, nn, ops

ms.set_context(mode=ms.GRAPH_MODE, debug_level=int(sys.argv[1]))


class Net(nn.Cell):
    def __init__(self):
        super().__init__()
        self.fc1 = nn.Dense(4, 16)
        self.bn = nn.BatchNorm1d(16)
        self.drop = nn.Dropout(p=0.25)
        self.fc2 = nn.Dense(16, 2)

    def construct(self, x):
        h = self.fc1(x)
        n = self.bn(h)
        kept = self.drop(ops.tanh(n))
        out = self.fc2(kept)
        return ops.square(out).mean()


net = Net()
step = nn.TrainOneStepCell(net, nn.SGD(net.trainable_params(), momentum=0.9)).set_train()
step(Tensor(np.random.default_rng(0).normal(size=(6, 4)), ms.float32))
print(json.dumps({"trainable": [w.name for w in net.trainable_params()], "all": [w.name for w in net.get_parameters()]}))
