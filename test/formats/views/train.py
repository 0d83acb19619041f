"""Strided views of one tensor. Each is negated, so the framework's own result shows which elements the view has."""
import mindspore as ms
import numpy as np
from mindspore import Tensor, mint
from mindspore.ops.auto_generate import gen_ops_prim as primitives


@ms.jit
def negate_views(data):
    x = data + 1
    views = [
        mint.transpose(x, 0, -1),
        mint.permute(x, (1, 2, 0)).reshape(12, 2),
        mint.narrow(x, 2, 1, 2),
        mint.select(x, 1, -1),
        mint.chunk(x, 3, 2)[1],
        mint.split(x, (1, 2), 1)[1],
        mint.split(x, 3, -1)[1],
        mint.unbind(x, 1)[2],
        mint.broadcast_to(mint.narrow(x, 1, 2, 1), (2, 2, 3, 4)),
        mint.unsqueeze(mint.narrow(x, 1, -2, 1), 0),
        mint.flatten(mint.permute(x, (2, 1, 0))),
        mint.select(mint.permute(x, (2, 0, 1)), 0, 3),
        primitives.slice_ext_view_op(x, 2, 1, 9, 2),
        primitives.diagonal_view_op(x, 1, 1, 2),
        x[:, 1:, ::2],
        x.swapaxes(0, 1),
    ]
    return [mint.neg(view) for view in views]


print(len(negate_views(Tensor(np.arange(24).reshape(2, 3, 4), ms.float32))))
