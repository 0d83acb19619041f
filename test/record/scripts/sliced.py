"""Passes a compiled function slices and a transpose of one table."""
import mindspore as ms
import numpy as np


@ms.jit
def combine(rows, columns, turned):
    total = rows.sum() + (columns * 2).sum() + (turned - 1)[0].sum()
    return total


table = ms.Tensor(np.arange(12).reshape(4, 3), ms.float32)
for start in (0, 2):
    print(combine(table[start:start + 2], table[:, 1:], turned=table.T))
print(ms.grad(lambda whole: combine(whole[:2], whole[:, 1:], whole.T))(table))
