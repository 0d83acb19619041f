"""The compiler seeds the second dropout first. Marks would put the two in the order of their lines."""
from blocks import Block, random, train
from mindspore import nn, ops


class Net(nn.Cell):
    def __init__(self):
        super().__init__()
        self.block = Block()

    def construct(self, x):
        first = ops.dropout(x, 0.5)
        second = ops.dropout(x, 0.5)
        return self.block(second * 3 + first).mean()


train(Net(), random(2, 4))
