"""A loop with a layer in it, of as many turns as the argument says, and one step of training."""
import sys

import mindspore as ms
from mindspore import Tensor, nn, ops

ms.set_context(mode=ms.GRAPH_MODE)


class Net(nn.Cell):
    def __init__(self) -> None:
        super().__init__()
        self.fc = nn.Dense(2, 2)

    def construct(self, x: Tensor, left: Tensor) -> Tensor:
        while left > 0:
            x = ops.tanh(self.fc(x))
            left = left - 1
        return x.sum()


net = Net()
print(nn.TrainOneStepCell(net, nn.SGD(net.trainable_params()))(Tensor([1.0, 2.0]), Tensor(int(sys.argv[1]), ms.int32)))
