"""The learning rate is too high, so the weight grows about threefold in each step until it overflows."""
import mindspore as ms
from mindspore import Tensor, nn

net = nn.Dense(1, 1, weight_init="ones", has_bias=False)
train = nn.TrainOneStepCell(nn.WithLossCell(net, nn.MSELoss()), nn.SGD(net.trainable_params(), 2.0))


@ms.jit
def step(x):
    return train(x, x * 0)


for _ in range(100):
    step(Tensor([[1.0]], ms.float32))
