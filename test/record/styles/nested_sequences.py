"""Sequences inside sequences, built in loops, under mixed precision."""
import numpy as np
import mindspore as ms
from mindspore import nn, ops, Tensor

ms.set_context(mode=ms.GRAPH_MODE)
ms.set_seed(0)


class Block(nn.Cell):
    def __init__(self, width):
        super().__init__()
        self.fc = nn.Dense(width, width)

    def construct(self, x):
        h = self.fc(x)
        return x + ops.tanh(h)


class Norm(nn.LayerNorm):
    def construct(self, x):
        y, _, _ = self.layer_norm(x, self.gamma, self.beta)
        return y


class Net(nn.Cell):
    def __init__(self, depths, widths):
        super().__init__()
        stages = []
        for i in range(2):
            blocks = []
            for _ in range(depths[i]):
                blocks.append(Block(widths[i]))
            stages.append(nn.SequentialCell(blocks))
        self.body = nn.SequentialCell([stages[0], nn.SequentialCell(Norm((4,)), nn.Dense(4, 6)), stages[1]])

    def construct(self, x):
        return self.body(x)


net = Net([1, 1], [4, 6])
step = ms.amp.build_train_network(net, nn.SGD(net.trainable_params(), 0.01), nn.MSELoss(), level="O2", loss_scale_manager=None)
print("loss", step(Tensor(np.arange(8).reshape(2, 4) / 8, ms.float32), Tensor(np.ones((2, 6)), ms.float32)))
