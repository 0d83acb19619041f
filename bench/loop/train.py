"""A loop on a tensor, of as many turns as the argument says."""
import sys

import mindspore as ms
from mindspore import Tensor, nn, ops

ms.set_context(mode=ms.GRAPH_MODE)


class Net(nn.Cell):
    def construct(self, x: Tensor, left: Tensor) -> Tensor:
        while left > 0:
            x = ops.sin(x)
            left = left - 1
        return x


print(Net()(Tensor([1.0, 2.0]), Tensor(int(sys.argv[1]), ms.int32)))
