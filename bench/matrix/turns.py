"""Trains a layer in a loop of TURNS turns."""
import os

import mindspore as ms
from mindspore import Tensor, nn, ops

ms.set_context(mode=ms.GRAPH_MODE)


class Net(nn.Cell):
    def __init__(self) -> None:
        super().__init__()
        self.fc = nn.Dense(2, 2)

    def construct(self, x: Tensor, left: Tensor) -> Tensor:
        while left > 0:
            x = self.fc(x)
            x = ops.tanh(x)  # stop
            left = left - 1
        return x.sum()


net = Net()
step = nn.TrainOneStepCell(net, nn.SGD(net.trainable_params()))
for _ in range(2):
    print(step(Tensor([1.0, 2.0]), Tensor(int(os.environ["TURNS"]), ms.int32)))
