"""Small runs with a NaN or Inf that is easy to misjudge. The argument names the function to run."""
import subprocess
import sys

import mindspore as ms
import numpy as np
from mindspore import Tensor, nn, ops

ms.set_context(mode=ms.GRAPH_MODE)
ms.set_seed(0)
X = Tensor(np.array([[1, -2, 3], [-4, 5, 0]], "float32"))
MASK = Tensor(np.array([0, 0, -np.inf], "float32"))


@ms.jit
def argmax(x):
    return ops.log(x - 9).argmax(-1)  # argmax


@ms.jit
def compared(x):
    return (ops.sqrt(x) > 1).sum()  # compared


@ms.jit
def cast(x):
    return (1 / x).astype(ms.int32)  # cast


@ms.jit
def saturated(x):
    return ops.tanh(ops.exp(x * 50))  # saturated


@ms.jit
def on_purpose(x):
    picked = ops.where(x > 0, ops.tanh(ops.log(x)), ops.zeros_like(x))
    masked = x + MASK
    clamped = ops.clamp(ops.log(x * x), -100.0, 100.0)
    logistic = 1 / (1 + ops.exp(x * 50))
    return picked + clamped + logistic + ops.softmax(masked, -1), masked.argmax(-1), masked.max()


@ms.jit
def returned(x):
    return X * 2 + x.shape[0], x


class Entropy(nn.Cell):
    def __init__(self):
        super().__init__()
        self.prior = Tensor([1.0, 0.0])

    def construct(self, x):
        return x.sum(), (self.prior * ops.log(self.prior)).sum()


class Aligned(nn.Cell):
    def __init__(self):
        super().__init__()
        self.loss = nn.CTCLoss()

    def construct(self, x, target):
        return self.loss(ops.log_softmax(x, -1), target, Tensor([3], ms.int32), Tensor([3], ms.int32))


def dead_weight():
    net = nn.SequentialCell(nn.Dense(3, 2), nn.ReLU())
    net[0].bias.set_data(Tensor([np.nan, np.nan], ms.float32))
    net(X)


def eager_loss():
    net = nn.Dense(3, 2)
    print((net(X) - 100).log().mean())  # eager_loss


def eager_moves():
    net = nn.Dense(3, 2)
    for row in range(2):
        out = net(X[row : row + 1])
        print(out.argmax(-1), out.reshape(-1)[0], out.asnumpy().mean())


def late(steps=6):
    root = ms.jit(ops.sqrt)
    for step in range(steps):
        root(Tensor([3.5 - step], ms.float32))


def out_of_range():
    nn.SoftmaxCrossEntropyWithLogits(sparse=True, reduction="mean")(X, Tensor([0, 3], ms.int32))


def launcher():
    subprocess.run([sys.executable, __file__, "late"], check=True)


def crash():
    late(2)
    raise RuntimeError("out of data")


def scaled(overflows):
    """The gradient is infinite in the steps for which `overflows` holds."""
    weight = ms.Parameter(Tensor([1.0, 2.0]), name="weight")
    optimizer, scaler = nn.SGD([weight], 0.01), ms.amp.DynamicLossScaler(2.0, 2, 1000)

    def loss_of(x):
        return scaler.scale(ops.sqrt((weight * x).sum()))  # scaled

    gradient = ms.grad(loss_of, None, optimizer.parameters)

    @ms.jit
    def step(x):
        grads = gradient(x)
        is_finite = ops.isfinite(grads[0]).all()
        if is_finite:
            optimizer(scaler.unscale(grads))
        scaler.adjust(is_finite)
        return is_finite

    for number in range(6):
        step(Tensor([0.0, 0.0] if overflows(number) else [1.0, 1.0]))


CASES = {
    "returned": lambda: returned(Tensor([np.nan, 1.0], ms.float32)),
    "folded": lambda: Entropy()(X),
    "ctc": lambda: Aligned()(Tensor(np.ones((3, 1, 4), "float32")), Tensor([[1, 2, 2]], ms.int32)),
    "one_skip": lambda: scaled(lambda number: number == 1),
    "stalled": lambda: scaled(lambda number: number >= 1),
    **{run.__name__: run for run in (dead_weight, eager_loss, eager_moves, late, out_of_range, launcher, crash)},
    "healthy": lambda: scaled(lambda _: False),
}
name = sys.argv[1]
CASES[name]() if name in CASES else globals()[name](X)
