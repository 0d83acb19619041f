# mindocr 0.5.0: text detection, with a feature pyramid
import numpy as np
import mindspore as ms
from mindspore import nn, Tensor

ms.set_context(mode=ms.GRAPH_MODE)
ms.set_seed(0)
np.random.seed(0)
rng = np.random.default_rng(0)


def rand(*shape):
    return Tensor(rng.normal(size=shape), ms.float32)


from bare import bare, stub
stub("mindspore.parallel._transformer", "mindspore.parallel._transformer.layers", "mindspore.parallel._transformer.moe", "mindspore.parallel._transformer.op_parallel_config", "mindocr.models.utils.abinet_layers", "mindocr.models.backbones.rec_abinet_backbone", "mindocr.models.rec_abinet", "mindocr.models.heads.rec_abinet_head")
bare("mindocr", "mindocr.utils")
from mindocr.models import build_model


class Loss(nn.Cell):
    def construct(self, maps, y):
        binary, thresh, both = maps
        return ((binary - y) ** 2).mean() + thresh.mean() + both.mean()


net = build_model({"backbone": {"name": "det_resnet18", "pretrained": False}, "neck": {"name": "DBFPN", "out_channels": 16}, "head": {"name": "DBHead", "k": 2, "adaptive": True}})
step = nn.TrainOneStepCell(nn.WithLossCell(net, Loss()), nn.SGD(net.trainable_params(), 1e-4))
step.set_train()
for _ in range(2):
    print("loss", step(rand(2, 3, 64, 64), rand(2, 1, 64, 64)))
