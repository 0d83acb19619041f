"""Trains a network whose forward pass has effects, and prints the bytes of all that a checkpoint would hold."""
import mindspore as ms
import numpy as np
from mindspore import nn, ops

ms.set_context(mode=ms.GRAPH_MODE)
ms.set_seed(0)


class Net(nn.Cell):
    def __init__(self):
        super().__init__()
        self.fc = nn.Dense(4, 4)
        self.norm = nn.BatchNorm1d(4)
        self.drop = nn.Dropout(p=0.5)
        self.calls = ms.Parameter(ms.Tensor(0.0, ms.float32), requires_grad=False)

    def construct(self, x):
        ops.assign_add(self.calls, ms.Tensor(1.0, ms.float32))
        h = self.norm(self.fc(x))
        return self.drop(h).square().mean()


net = Net()
step = nn.TrainOneStepCell(net, nn.Adam(net.trainable_params(), 0.1)).set_train()
for _ in range(3):
    print("loss", step(ms.Tensor(np.arange(12).reshape(3, 4), ms.float32)).asnumpy().tobytes().hex())
print("calls", net.calls.asnumpy())
for parameter in step.get_parameters():
    print(parameter.name, parameter.asnumpy().tobytes().hex())
