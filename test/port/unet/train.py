"""It runs in PyNative mode, where only the optimizer is compiled."""
import mindspore as ms
from mindspore import nn, ops


class Segmenter(nn.Cell):
    def __init__(self):
        super().__init__()
        self.c1 = nn.Conv2d(1, 4, 3, has_bias=True)
        self.gn = nn.GroupNorm(2, 4)
        self.pool = nn.AvgPool2d(2, 2)
        self.c2 = nn.Conv2d(4, 4, 3, dilation=2, has_bias=True)
        self.c3 = nn.Conv2d(4, 4, 1, has_bias=True)
        self.c4 = nn.Conv2d(8, 4, 3, has_bias=True)
        self.c5 = nn.Conv2d(4, 1, 1, has_bias=True)

    def construct(self, x):
        x = self.gn(self.c1(x))
        skip = x * ops.sigmoid(x)
        small = self.pool(skip)
        small = self.c2(small)
        gate = ops.sigmoid(self.c3(small))
        small = small * gate
        large = ops.interpolate(small, size=(8, 8), mode="bilinear", align_corners=False)
        both = ops.cat([skip, large], 1)
        merged = self.c4(both)
        merged = ops.relu(merged)
        return self.c5(merged)


net = Segmenter()
criterion = nn.BCEWithLogitsLoss()
optimizer = nn.SGD(net.trainable_params(), 0.1, momentum=0.9, nesterov=True)


def forward(images, masks):
    logits = net(images)
    return criterion(logits, masks)


gradients_of = ms.value_and_grad(forward, None, optimizer.parameters)
for _ in range(3):
    loss, gradients = gradients_of(ops.zeros((2, 1, 8, 8)), ops.zeros((2, 1, 8, 8)))
    optimizer(gradients)
