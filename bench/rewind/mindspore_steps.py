"""Usage: mindspore_steps.py MODEL BATCH SIZE. Trains a model of mindcv's, and prints the median time of a step."""
import statistics
import sys
import time

import mindcv
import mindspore as ms
import numpy as np
from mindspore import Tensor, nn

ms.set_context(mode=ms.GRAPH_MODE)
ms.set_seed(0)
batch, size = map(int, sys.argv[2:])
net = mindcv.create_model(sys.argv[1], num_classes=10)
step = nn.TrainOneStepCell(nn.WithLossCell(net, nn.CrossEntropyLoss()), nn.Momentum(net.trainable_params(), 1e-4, 0.9)).set_train()
random = np.random.default_rng(0)
images, labels = Tensor(random.normal(size=(batch, 3, size, size)), ms.float32), Tensor(random.integers(0, 10, batch), ms.int32)
times = []
for _ in range(20):
    start = time.perf_counter()
    step(images, labels).asnumpy()
    times.append(time.perf_counter() - start)
print("step_ms", statistics.median(times[5:]) * 1000, flush=True)
