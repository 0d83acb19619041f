import mindspore as ms
import numpy as np
from mindspore import Tensor, nn, ops


class Net(nn.Cell):
    def __init__(self):
        super().__init__()
        self.fc1 = nn.Dense(4, 4)
        self.fc2 = nn.Dense(4, 4)
        rng = np.random.default_rng(0)
        for weight in self.trainable_params():
            weight.set_data(Tensor(rng.normal(0, 0.5, weight.shape), ms.float32))

    def construct(self, x):
        first = ops.tanh(self.fc1(x))
        second = ops.tanh(self.fc2(first))
        return second
