"""Networks that plain Python changes after building them. Run this file to see that MindSpore compiles them all."""
import mindspore as ms
from mindspore import Parameter, Tensor, nn

ms.set_context(mode=ms.GRAPH_MODE)


class One(nn.Cell):
    def construct(self, x):
        return x


class Two(nn.Cell):
    def construct(self, x, y):
        return x + y


class Sequences(nn.Cell):
    def __init__(self, pairs=False):
        super().__init__()
        layers = [One(), Two()]
        layers.pop()
        self.popped = nn.SequentialCell(layers)
        self.replaced = nn.SequentialCell([Two()])
        self.replaced[0] = One()
        self.shortened = nn.SequentialCell([Two(), One()])
        del self.shortened[0]
        self.grown = nn.SequentialCell([One()])
        if pairs:
            self.grown.append(Two())
        self.sizes = [1, 2]
        del self.sizes[0]

    def construct(self, x):
        if Tensor(self.sizes):
            return self.grown(self.shortened(self.replaced(self.popped(x))))
        return x


class Renamed(nn.Cell):
    def __init__(self):
        super().__init__()
        first, second = Parameter(Tensor(1.0), name="p"), Parameter(Tensor(1.0), name="p")
        second.name = "q"
        self.both = ms.ParameterTuple((first, second))

    def construct(self, x):
        return x * self.both[1]


class Assigned(nn.Cell):
    def __init__(self):
        super().__init__()
        self.head = Two()

    def construct(self, x):
        return self.head(x) * self.annotated * self.left * self.right * self.增益


def assigned():
    net = Assigned()
    net.head = One()
    net.annotated: float = 2.0
    (net.left, net.right) = 2.0, 3.0
    net.增益 = 2.0
    return net


class ByName(nn.Cell):
    def construct(self, x):
        return x * self.width


def by_name():
    net = ByName()
    for key, value in {"width": 2}.items():
        setattr(net, key, value)
    return net


class ByDict(nn.Cell):
    def construct(self, x):
        return x * self.depth


def by_dict():
    net = ByDict()
    net.__dict__.update(depth=2)
    return net


class 基类(nn.Cell):
    def __init__(self):
        super().__init__()
        self.tail = Two()

    def construct(self, x):
        return self.tail(x) * self.factor


class 子类(基类):
    factor = 2

    def __init__(self):
        super().__init__()
        self.tail = One()


if __name__ == "__main__":
    for name in "Sequences Renamed assigned by_name by_dict 子类".split():
        print(name, globals()[name]()(Tensor(1.0)))
