"""One image through mindcv's ResNet-18."""
import mindspore as ms
from mindcv.models import create_model

ms.set_context(mode=ms.GRAPH_MODE)
net = create_model("resnet18", num_classes=10)
print(net(ms.ops.ones((1, 3, 64, 64))).shape)
