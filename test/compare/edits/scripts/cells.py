"""A network inside MindSpore's own loss and training cells."""
import mindspore as ms
import numpy as np
from mindspore import Tensor, nn, ops

ms.set_context(mode=ms.GRAPH_MODE)
ms.set_seed(1)
TEMPERATURE = 4.0


class Block(nn.Cell):
    def __init__(self):
        super().__init__()
        self.norm = nn.LayerNorm((8,), epsilon=1e-3)
        self.fc = nn.Dense(8, 8)
        self.act = nn.Tanh()
        self.scale = 0.5

    def construct(self, x):
        h = self.norm(x)
        h = self.fc(h)
        h = self.act(h)
        h = h * self.scale
        return x + h


class Net(nn.Cell):
    def __init__(self):
        super().__init__()
        self.stem = nn.SequentialCell(nn.Dense(4, 8), nn.LeakyReLU(0.1))
        self.blocks = nn.CellList([Block(), Block()])
        self.head = nn.Dense(16, 3)

    def construct(self, batch):
        x = self.stem(batch)
        for block in self.blocks:
            x = block(x)
        scores = ops.matmul(x, x.T) / TEMPERATURE
        weights = ops.softmax(scores, axis=1)
        h = ops.matmul(weights, x)
        h = ops.tanh(h)
        both = ops.concat((x, h), 1)
        return self.head(both)


net = Net()
loss_fn = nn.CrossEntropyLoss(label_smoothing=0.1)
optimizer = nn.Momentum(net.trainable_params(), 0.05, 0.8, weight_decay=0.01)
train = nn.TrainOneStepCell(nn.WithLossCell(net, loss_fn), optimizer)
data = np.random.RandomState(0).randn(2, 6, 4).astype(np.float32)
for rows in data:
    print(float(train(Tensor(rows), Tensor(rows[:, :3].argmax(1), ms.int32))))
print(*(np.abs(weight.asnumpy()).sum() for weight in net.get_parameters()))
