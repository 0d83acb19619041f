"""Writes residual.mindir.gz: a real export of 500 residual blocks, which makes about 5,000 nodes."""
import gzip
import tempfile
from pathlib import Path

import mindspore as ms
import numpy as np
from mindspore import Tensor, nn


class Block(nn.Cell):
    def __init__(self) -> None:
        super().__init__()
        self.conv = nn.Conv2d(2, 2, 1)
        self.bn = nn.BatchNorm2d(2)
        self.relu = nn.ReLU()

    def construct(self, x: Tensor) -> Tensor:
        return self.relu(self.bn(self.conv(x))) + x


ms.set_context(mode=ms.GRAPH_MODE)
net = nn.SequentialCell([nn.SequentialCell([Block() for _ in range(50)]) for _ in range(10)])
with tempfile.TemporaryDirectory() as scratch:
    ms.export(net, Tensor(np.ones((1, 2, 4, 4)), ms.float32), file_name=f"{scratch}/net", file_format="MINDIR")
    Path(__file__).with_name("residual.mindir.gz").write_bytes(gzip.compress(Path(scratch, "net.mindir").read_bytes(), mtime=0))
