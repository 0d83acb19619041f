"""A compiled network with an eager loss, which breaks in the step that the argument names."""
import sys

import mindspore as ms
import numpy as np
from mindspore import nn, ops

ms.set_context(mode=ms.GRAPH_MODE)
net = nn.Dense(4, 3)
for i in range(3):
    out = net(ms.Tensor(np.full((2, 4), i), ms.float32))
    shifted = out + (-100 if str(i) == sys.argv[1] else 100)
    loss = ops.log(shifted).mean()
    print(loss, shifted.asnumpy().sum())
