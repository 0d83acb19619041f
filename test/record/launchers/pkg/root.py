from mindspore import jit, ops


@jit
def root(x):
    y = ops.sqrt(x)
    return y
