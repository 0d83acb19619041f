"""Layers that a config names, as YOLO models build them."""
import numpy as np
import mindspore as ms
from mindspore import nn, ops, Tensor

ms.set_context(mode=ms.GRAPH_MODE)
ms.set_seed(0)


class Unit(nn.Cell):
    def __init__(self, width):
        super().__init__()
        self.fc = nn.Dense(width, width)

    def construct(self, x):
        h = self.fc(x)
        return ops.tanh(h)


class Head(nn.Cell):
    def construct(self, x):
        return (x * 2, x + 1)


def build(rows):
    cells = []
    for kind, args in rows:
        cells.append(eval(kind)(*args))
    return nn.CellList(cells), len(cells)


class Net(nn.Cell):
    def __init__(self, rows):
        super().__init__()
        self.cells_, self.count = build(rows)

    def construct(self, x):
        for i in range(len(self.cells_)):
            cell = self.cells_[i]
            x = cell(x)
        return x


class Loss(nn.Cell):
    def construct(self, outputs, y):
        parts = ()
        for output in outputs:
            parts += (output - y,)
        errors = ops.concat(parts, 1)
        return (errors * errors).mean()


net = Net([("Unit", [4]), ("Unit", [4]), ("Head", [])])
step = nn.TrainOneStepCell(nn.WithLossCell(net, Loss()), nn.SGD(net.trainable_params(), 0.01))
print("loss", step(Tensor(np.arange(8).reshape(2, 4) / 8, ms.float32), Tensor(np.ones((2, 4)), ms.float32)))
