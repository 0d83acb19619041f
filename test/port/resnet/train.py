import mindspore as ms
from mindcv.models import create_model
from mindspore import nn, ops

ms.set_context(mode=ms.GRAPH_MODE)
net = create_model("resnet18", num_classes=10)
# mindcv pads this layer on two sides only. After a ReLU, zeros do what PyTorch's padding does.
net.max_pool = nn.SequentialCell(nn.ZeroPad2d(1), nn.MaxPool2d(3, 2))
criterion = nn.CrossEntropyLoss()
optimizer = nn.Momentum(net.trainable_params(), 0.01, 0.9)
step = nn.TrainOneStepCell(nn.WithLossCell(net, criterion), optimizer).set_train()
print(step(ops.zeros((4, 3, 64, 64)), ops.zeros(4, ms.int32)))
