"""Two stages of two blocks from a model in site-packages."""
import os
import sys

import mindspore as ms
from blocks import random, train
from mindspore import nn

sys.path.insert(0, os.path.join(os.path.dirname(os.path.abspath(__file__)), "site-packages"))
from shop.staged import Net  # noqa: E402

train(nn.WithLossCell(Net([2, 2]), nn.MSELoss()), random(2, 4), ms.ops.ones((2, 8)))
