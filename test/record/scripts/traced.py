"""Two instances of one cell, of which the second takes the log of a negative number in step 1."""
import mindspore as ms
from mindspore import Tensor, nn, ops

ms.set_context(mode=ms.GRAPH_MODE)


def squash(x):
    return ops.tanh(x)


class Block(nn.Cell):
    def __init__(self, shift):
        super().__init__()
        self.shift = shift
        self.scale = ms.Parameter(Tensor([1.0, 2.0, 3.0]))

    def construct(self, x):
        rows, columns = x.shape
        ones = ops.ones(columns)
        parts = {"scaled": x * self.scale, "pair": (x, rows)}
        y = ops.log(parts["scaled"] + self.shift)
        return y * ones


class Net(nn.Cell):
    def __init__(self):
        super().__init__()
        self.blocks = nn.CellList([Block(1.0), Block(0.5)])

    def construct(self, x):
        for block in self.blocks:
            x = block(x)
        once = squash(x)
        twice = squash(x * 2)
        return (once + twice).sum()


net = Net()
step = nn.TrainOneStepCell(net, nn.SGD(net.trainable_params(), 1e-9))
for batch in ([[1.0, 2.0, 3.0], [4.0, 5.0, 6.0]], [[1.0, 2.0, -0.3], [4.0, 5.0, 6.0]]):
    print(step(Tensor(batch)))
