"""ResNet-50 at full depth and tiny widths, trained for two steps."""
import mindspore as ms
import numpy as np
from mindspore import Tensor, nn, ops

ms.set_context(mode=ms.GRAPH_MODE)
ms.set_seed(0)


class Bottleneck(nn.Cell):
    def __init__(self, channels, width, stride=1):
        super().__init__()
        self.conv1, self.bn1 = nn.Conv2d(channels, width, 1), nn.BatchNorm2d(width)
        self.conv2, self.bn2 = nn.Conv2d(width, width, 3, stride), nn.BatchNorm2d(width)
        self.conv3, self.bn3 = nn.Conv2d(width, 4 * width, 1), nn.BatchNorm2d(4 * width)
        self.relu = nn.ReLU()
        self.downsample = None
        if stride != 1 or channels != 4 * width:
            self.downsample = nn.SequentialCell([nn.Conv2d(channels, 4 * width, 1, stride), nn.BatchNorm2d(4 * width)])

    def construct(self, x):
        out = self.relu(self.bn1(self.conv1(x)))
        out = self.relu(self.bn2(self.conv2(out)))
        out = self.bn3(self.conv3(out))
        if self.downsample is not None:
            x = self.downsample(x)
        return self.relu(out + x)


def stage(channels, width, blocks, stride):
    rest = [Bottleneck(4 * width, width) for _ in range(blocks - 1)]
    return nn.SequentialCell([Bottleneck(channels, width, stride), *rest])


class ResNet50(nn.Cell):
    def __init__(self, classes):
        super().__init__()
        self.conv1 = nn.Conv2d(3, 2, 7, 2)
        self.bn1 = nn.BatchNorm2d(2)
        self.relu = nn.ReLU()
        self.maxpool = nn.MaxPool2d(3, 2, pad_mode="same")
        self.layer1 = stage(2, 1, blocks=3, stride=1)
        self.layer2 = stage(4, 2, blocks=4, stride=2)
        self.layer3 = stage(8, 3, blocks=6, stride=2)
        self.layer4 = stage(12, 4, blocks=3, stride=2)
        self.fc = nn.Dense(16, classes)

    def construct(self, x):
        x = self.relu(self.bn1(self.conv1(x)))
        x = self.maxpool(x)
        x = self.layer1(x)
        x = self.layer2(x)
        x = self.layer3(x)
        x = self.layer4(x)
        x = ops.mean(x, (2, 3))
        return self.fc(x)


if __name__ == "__main__":
    net = ResNet50(classes=10)
    loss = nn.SoftmaxCrossEntropyWithLogits(sparse=True, reduction="mean")
    train = nn.TrainOneStepCell(nn.WithLossCell(net, loss), nn.Momentum(net.trainable_params(), 0.001, 0.9))
    train.set_train()
    rng = np.random.default_rng(0)
    for _ in range(2):
        print(train(Tensor(rng.normal(size=(4, 3, 32, 32)), ms.float32), Tensor(rng.integers(0, 10, 4), ms.int32)))
