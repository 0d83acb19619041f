"""The temperature falls until the softmax saturates, after more than 1,000 steps."""
import mindspore as ms
import numpy as np
from mindspore import Tensor, nn, ops

ms.set_context(mode=ms.GRAPH_MODE)


class Classifier(nn.Cell):
    def __init__(self):
        super().__init__()
        self.weight = ms.Parameter(Tensor(np.eye(3), ms.float32), name="weight")

    def construct(self, x, y, temperature):
        logits = ops.matmul(x, self.weight) / temperature
        probs = ops.softmax(logits)
        logp = ops.log(probs)
        return -(y * logp).mean()


net = Classifier()
step = nn.TrainOneStepCell(net, nn.Momentum(net.trainable_params(), 0.001, 0.9))
batch = Tensor(np.eye(3), ms.float32)
for i in range(1500):
    print(i, step(batch, batch, Tensor(0.9962**i, ms.float32)))
