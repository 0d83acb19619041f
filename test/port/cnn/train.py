import mindspore as ms
import numpy as np
from mindspore import nn, ops

ms.set_context(mode=ms.GRAPH_MODE)


class Unit(nn.Cell):
    def __init__(self, width):
        super().__init__()
        self.norm_b = nn.BatchNorm2d(width, momentum=0.9)
        self.second = nn.Conv2d(width, width, 3, pad_mode="same")
        self.first = nn.Conv2d(width, width, 3, pad_mode="same")
        self.norm_a = nn.BatchNorm2d(width)

    def construct(self, x):
        h = self.first(x)
        h = self.norm_a(h)
        h = ops.relu(h)
        h = self.second(h)
        h = self.norm_b(h)
        return ops.relu(h + x)


class Classifier(nn.Cell):
    def __init__(self):
        super().__init__()
        self.entry = nn.Conv2d(3, 8, 3, stride=2, pad_mode="pad", padding=1, has_bias=True)
        self.entry_norm = nn.BatchNorm2d(8, eps=1e-5)
        self.act = nn.LeakyReLU(0.1)
        self.units = nn.CellList([Unit(8), Unit(8)])
        self.fc1 = nn.Dense(8, 16)
        self.dropout = nn.Dropout(p=0.25)
        self.fc2 = nn.Dense(16, 5)

    def construct(self, x):
        x = self.entry(x)
        x = self.entry_norm(x)
        x = self.act(x)
        for unit in self.units:
            x = unit(x)
        pooled = x.mean((2, 3))
        hidden = self.fc1(pooled)
        hidden = ops.tanh(hidden)
        hidden = self.dropout(hidden)
        return self.fc2(hidden)


net = Classifier()
loss = nn.CrossEntropyLoss()
optimizer = nn.Momentum([{"params": net.trainable_params(), "weight_decay": 5e-4}], 0.05, 0.9)
samples = (np.random.randn(24, 3, 12, 12).astype("float32"), np.random.randint(5, size=24).astype("int32"))
data = ms.dataset.NumpySlicesDataset(samples, ["image", "label"]).batch(8)
ms.train.Model(net, loss, optimizer).train(1, data, dataset_sink_mode=False)
