import mindspore as ms
from mindspore import nn, ops

ms.set_context(mode=ms.GRAPH_MODE)


class Mlp(nn.Cell):
    def __init__(self):
        super().__init__()
        self.norm = nn.LayerNorm([8])
        self.fc1 = nn.Dense(8, 16)
        self.act = nn.GELU()
        self.fc2 = nn.Dense(16, 1)

    def construct(self, x):
        h = self.norm(x)
        h = self.fc1(h)
        h = self.act(h)
        return self.fc2(h)


net = Mlp()
step = nn.TrainOneStepCell(nn.WithLossCell(net, nn.MSELoss()), nn.SGD(net.trainable_params(), 0.1))
for _ in range(3):
    step(ops.randn(16, 8), ops.randn(16, 1))
