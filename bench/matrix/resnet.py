"""Trains mindcv's ResNet. The environment gives STEPS, BLOCKS in each of its four stages, and BATCH."""
import os

import mindspore as ms
import numpy as np
from mindcv.models.resnet import BasicBlock, ResNet
from mindspore import Tensor, nn, ops

ms.set_context(mode=ms.GRAPH_MODE)
ms.set_seed(0)
steps, blocks, batch = (int(os.environ.get(name, 2)) for name in ("STEPS", "BLOCKS", "BATCH"))


class Narrow(ResNet):
    """An eighth of the channels, so that the weights do not outweigh the batch."""

    def _make_layer(self, block: type, channels: int, block_nums: int, stride: int = 1) -> nn.SequentialCell:
        return super()._make_layer(block, channels // 8, block_nums, stride)


class Net(nn.Cell):
    def __init__(self) -> None:
        super().__init__()
        self.backbone = Narrow(BasicBlock, [blocks] * 4)
        self.head = nn.Dense(64, 10)

    def construct(self, images: Tensor) -> Tensor:
        x = self.backbone.forward_features(images)
        x = self.head(ops.mean(x, (2, 3)))  # stop
        return x


net = Net()
weights = [weight for weight in net.trainable_params() if "classifier" not in weight.name]
step = nn.TrainOneStepCell(nn.WithLossCell(net, nn.CrossEntropyLoss()), nn.Momentum(weights, 1e-4, 0.9)).set_train()
random = np.random.default_rng(0)
for _ in range(steps):
    print(step(Tensor(random.normal(size=(batch, 3, 96, 96)), ms.float32), Tensor(random.integers(0, 10, batch), ms.int32)))
