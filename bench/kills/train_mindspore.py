"""A few steps with weights large enough to take a while to pack. The last batch holds a NaN."""
import os

import mindspore as ms
import numpy as np
from mindspore import Tensor, nn

STEPS, WIDTH = 10, 768

print("process", os.getpid(), flush=True)
ms.set_context(mode=ms.GRAPH_MODE)
ms.set_seed(0)
np.random.seed(0)
network = nn.SequentialCell(nn.Dense(WIDTH, WIDTH), nn.Tanh(), nn.Dense(WIDTH, WIDTH))
train = nn.TrainOneStepCell(nn.WithLossCell(network, nn.MSELoss()), nn.Momentum(network.trainable_params(), 0.1, 0.9))
for step in range(STEPS):
    x, y = np.random.default_rng(step).standard_normal((2, 64, WIDTH), np.float32)
    x[0, 0] = np.nan if step == STEPS - 1 else 0
    print("loss", float(train(Tensor(x), Tensor(y * (step + 1))).asnumpy()), flush=True)
