"""`eager` compiles nothing, `complex` compiles what cannot be dumped, and `fails` has a shape error."""
import sys

import mindspore as ms
from mindspore import ops


def square(x):
    product = ops.matmul(x, x) if "fails" in sys.argv else x * x
    return product


x = ms.Tensor([[1, 2]], ms.complex64 if "complex" in sys.argv else ms.float32)
print((square if "eager" in sys.argv else ms.jit(square))(x))
