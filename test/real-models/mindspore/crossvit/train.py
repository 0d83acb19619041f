import numpy as np
import mindspore as ms
from mindspore import nn, ops, Tensor

ms.set_context(mode=ms.GRAPH_MODE)
ms.set_seed(0)
np.random.seed(0)
rng = np.random.default_rng(0)
rand = lambda *s: Tensor(rng.normal(size=s), ms.float32)
from mindcv.models.crossvit import VisionTransformer
from mindcv.loss import create_loss

net = VisionTransformer(img_size=[16, 16], patch_size=[4, 8], num_classes=5, embed_dim=[8, 8], depth=[[1, 2, 0], [1, 1, 0]], num_heads=[2, 2], mlp_ratio=[2, 2, 1])
step = nn.TrainOneStepCell(nn.WithLossCell(net, nn.CrossEntropyLoss()), nn.SGD(net.trainable_params(), 1e-4))
step.set_train()
print("loss", step(rand(2, 3, 16, 16), Tensor([1, 3], ms.int32)))
