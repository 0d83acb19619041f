"""A softmax that grows ever more sure, until one of its probabilities is 0."""
import mindspore as ms
import numpy as np
from mindspore import nn, ops

ms.set_context(mode=ms.GRAPH_MODE)
ms.set_seed(0)


class Classifier(nn.Cell):
    def __init__(self):
        super().__init__()
        self.hidden = nn.Dense(4, 16)
        self.head = nn.Dense(16, 3)

    def construct(self, x, y):
        logits = self.head(ops.relu(self.hidden(x)))
        probs = ops.softmax(logits)
        logp = ops.log(probs)
        return -(y * logp).mean()


net = Classifier()
step = nn.TrainOneStepCell(net, nn.Adam(net.trainable_params(), 0.03))
random = np.random.default_rng(0)
for _ in range(5000):
    x = random.normal(size=(32, 4))
    loss = step(ms.Tensor(x, ms.float32), ms.Tensor(np.eye(3)[x[:, :3].argmax(1)], ms.float32))
