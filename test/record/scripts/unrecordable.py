"""`eager` compiles nothing, `complex` what cannot be dumped, `fails` has a shape error, and `sink` sinks a dataset."""
import sys

import mindspore as ms
from mindspore import ops


def square(x):
    product = ops.matmul(x, x) if "fails" in sys.argv else x * x
    return product


x = ms.Tensor([[1, 2]], ms.complex64 if "complex" in sys.argv else ms.float32)
if "sink" in sys.argv:
    # This is how Model.train begins to sink on GPU and Ascend. On CPU it never does, and this fails.
    ms.train._utils._exec_datagraph(ms.dataset.NumpySlicesDataset([[1.0]]), 1)
print((square if "eager" in sys.argv else ms.jit(square))(x))
