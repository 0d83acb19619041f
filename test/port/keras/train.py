import mindspore as ms
import numpy as np
from mindspore import nn, ops

ms.set_context(mode=ms.GRAPH_MODE)


class Regressor(nn.Cell):
    def __init__(self):
        super().__init__()
        self.features = nn.SequentialCell(
            nn.Conv2d(3, 6, 3, has_bias=True),
            nn.BatchNorm2d(6, eps=1e-3, momentum=0.99),
            nn.ReLU(),
            nn.MaxPool2d(2, 2),
        )
        self.depthwise = nn.Conv2d(6, 6, 3, group=6, has_bias=True)
        self.a = nn.Dense(96, 12)
        self.b = nn.Dense(12, 12)
        self.c = nn.Dense(12, 2)

    def construct(self, x):
        x = self.features(x)
        x = self.depthwise(x)
        x = ops.sigmoid(x)
        x = self.a(ops.flatten(x))
        x = ops.elu(x)
        x = self.b(x)
        x = ops.tanh(x)
        return self.c(x)


net = Regressor()
loss = nn.MSELoss()
optimizer = nn.SGD(net.trainable_params(), 0.1)
step = nn.TrainOneStepCell(nn.WithLossCell(net, loss), optimizer).set_train()
for _ in range(3):
    print(step(ms.Tensor(np.zeros((4, 3, 8, 8)), ms.float32), ms.Tensor(np.zeros((4, 2)), ms.float32)))
