"""Loops and branches on Python values and on tensors, containers, closures, and shapes that vary."""
import mindspore as ms
from blocks import Block, random, train
from mindspore import Tensor, nn


class Loops(nn.Cell):
    def __init__(self):
        super().__init__()
        self.first, self.second = Block(0), Block(2)

    def construct(self, x):
        outputs = []
        for i in range(5):
            if i == 1:
                continue
            x = self.first(x)
            outputs.append(x)
            if i == 3:
                break
        turn = Tensor(0, ms.int32)
        while turn < 3:
            if x.sum() > 0:
                x = self.second(x) * 0.5
            else:
                x = x + 1
            turn = turn + 1
        table = {"last": x, "pair": (outputs[0], 3)}
        last, (early, count) = table["last"], table["pair"]

        def shifted(value):
            moved = value + last
            return moved

        if last.mean() > 100:
            return last.sum()
        return shifted(early).sum() * count


class AnyBatch(nn.Cell):
    def __init__(self):
        super().__init__()
        self.block = Block()

    def construct(self, x):
        rows = x.shape[0]
        y = self.block(x)
        return y.sum() / rows


train(Loops(), random(2, 4))
recompiled, dynamic = AnyBatch(), AnyBatch()
dynamic.set_inputs(Tensor(shape=[None, 4], dtype=ms.float32))
for size in (2, 3, 2):
    print(recompiled(random(size, 4)), dynamic(random(size, 4)))
