# mindcv 0.3.0: two branches of tokens that attend to each other
import numpy as np
import mindspore as ms
from mindspore import nn, Tensor

ms.set_context(mode=ms.GRAPH_MODE)
ms.set_seed(0)
np.random.seed(0)
rng = np.random.default_rng(0)


def rand(*shape):
    return Tensor(rng.normal(size=shape), ms.float32)


from mindcv.models.crossvit import VisionTransformer

net = VisionTransformer(img_size=[16, 16], patch_size=[4, 8], num_classes=5, embed_dim=[8, 8], depth=[[1, 2, 0], [1, 1, 0]], num_heads=[2, 2], mlp_ratio=[2, 2, 1])
step = nn.TrainOneStepCell(nn.WithLossCell(net, nn.CrossEntropyLoss()), nn.SGD(net.trainable_params(), 1e-4))
step.set_train()
for _ in range(2):
    print("loss", step(rand(2, 3, 16, 16), Tensor([1, 3], ms.int32)))
