# mindcv 0.3.0: cosine attention, under build_train_network
import numpy as np
import mindspore as ms
from mindspore import nn, Tensor

ms.set_context(mode=ms.GRAPH_MODE)
ms.set_seed(0)
np.random.seed(0)
rng = np.random.default_rng(0)


def rand(*shape):
    return Tensor(rng.normal(size=shape), ms.float32)


from mindcv.models.swintransformerv2 import SwinTransformerV2

net = SwinTransformerV2(image_size=32, num_classes=5, embed_dim=12, depths=[2, 2], num_heads=[2, 2], window_size=4, drop_path_rate=0.0, pretrained_window_sizes=[0, 0])
step = ms.amp.build_train_network(net, nn.SGD(net.trainable_params(), 1e-4), nn.CrossEntropyLoss(), level="O0")
step.set_train()
for _ in range(2):
    print("loss", step(rand(2, 3, 32, 32), Tensor([1, 3], ms.int32)))
