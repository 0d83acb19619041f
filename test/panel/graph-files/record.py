"""Writes graph files with the MindSpore that runs this script, into a folder named after its version."""
import json
import shutil
import tempfile
from pathlib import Path

import mindspore as ms
import numpy as np
from mindspore import Tensor, nn, ops


class Block(nn.Cell):
    def __init__(self):
        super().__init__()
        self.conv = nn.Conv2d(2, 2, 3)
        self.bn = nn.BatchNorm2d(2)
        self.relu = nn.ReLU()

    def construct(self, x):
        return self.relu(self.bn(self.conv(x))) + x


class Net(nn.Cell):
    def __init__(self):
        super().__init__()
        self.stem = nn.Conv2d(1, 2, 3, stride=2)
        self.blocks = nn.SequentialCell([Block() for _ in range(4)])
        self.split = ops.Split(1, 2)
        self.head = nn.Dense(9, 5)
        self.mask = Tensor(np.ones((3, 5)), ms.float32)

    def construct(self, image):
        left, right = self.split(self.blocks(self.stem(image)))
        return self.head((left * right).reshape(3, 9)) * self.mask, right.astype(ms.float16)


class Halve(nn.Cell):
    def construct(self, x):
        while x.max() > 1:
            x = x / 2
        if x.sum() > 0:
            return ops.sin(x)
        return ops.exp(x)


class Mix(nn.Cell):
    def __init__(self):
        super().__init__()
        self.fc = nn.Dense(4, 4)

    def construct(self, x):
        return ops.square(self.fc(x) - x) * 0.5 + x


class Mixer(nn.Cell):
    def __init__(self):
        super().__init__()
        self.first, self.second, self.act = Mix(), Mix(), nn.Tanh()

    def construct(self, x):
        return self.act(self.second(self.act(self.first(x))))


class Loss(nn.Cell):
    """It calls the same functions as the network, on tensors of the same type."""

    def construct(self, predicted, wanted):
        gap = predicted - wanted
        return (ops.square(gap) * 0.5 + ops.abs(gap)).mean()


folder = Path(__file__).parent / ".".join(ms.__version__.split(".")[:2])
folder.mkdir(exist_ok=True)
ms.set_context(mode=ms.GRAPH_MODE)
net, image = Net(), Tensor(np.ones((3, 1, 6, 6)), ms.float32)
ms.export(net, image, file_name=str(folder / "net"), file_format="MINDIR")
ms.export(Halve(), Tensor(np.ones(4), ms.float32), file_name=str(folder / "halve"), file_format="MINDIR")
batch = Tensor(np.ones((3, 4)), ms.float32)
ms.export(nn.WithLossCell(Mixer(), Loss()), batch, batch, file_name=str(folder / "loss"), file_format="MINDIR")

with tempfile.TemporaryDirectory() as scratch:
    ms.set_context(save_graphs=3, save_graphs_path=scratch)
    results = net(image)
    for name in ("ms_output_optimize.pb", "ms_output_vm_build_0.pb"):
        shutil.copy(next(Path(scratch).rglob(name)), folder)


def describe(tensor):
    return [str(tensor.dtype).lower(), list(tensor.shape)]


expected = {
    "weights": {weight.name: describe(weight) for weight in net.get_parameters()},
    "results": [describe(result) for result in results],
}
(folder / "expected.json").write_text(json.dumps(expected))
