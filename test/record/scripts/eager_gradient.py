"""Only the forward function is compiled, and Python takes its gradient."""
import mindspore as ms
from mindspore import ops


@ms.jit
def forward(x):
    return ops.log(x * 2).sum()


for i in range(1, 4):
    print(ms.value_and_grad(forward)(ms.Tensor([i, i], ms.float32)))
