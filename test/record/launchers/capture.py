"""The argument is a capture mode, or `broken` for bytecode with a line that stays in Python."""
import os
import sys

import mindspore as ms
from mindspore import ops

os.environ["MINDSPORE_DUMP_CONFIG"] = "/no/such/dump.json"


def root(x):
    y = ops.sqrt(x)
    return y


def broken(x):
    y = ops.abs(x)
    print(y.asnumpy())
    return y + 1


is_broken = sys.argv[1] == "broken"
compiled = ms.jit(broken if is_broken else root, capture_mode="bytecode" if is_broken else sys.argv[1])
for step in range(4):
    print("step", step, compiled(ms.Tensor([1.5 - step], ms.float32)))
