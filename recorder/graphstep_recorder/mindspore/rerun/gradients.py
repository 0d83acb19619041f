"""Differentiates the right side of a what-if assignment, so that gradients pass back through it as in an edited script."""
from __future__ import annotations

from typing import Any, Callable

import mindspore as ms
from mindspore import ops
from graphstep_recorder.rerun.arrays import Description
from graphstep_recorder.rerun.terms import OPERATORS, compute

from .tensors import DTYPES, read_tensor, write_tensor


def take(x: ms.Tensor, positions: ms.Tensor) -> ms.Tensor:
    """Every way of indexing, reshaping and transposing: the elements at some positions in C order."""
    return ops.gather(x.reshape(-1), positions.reshape(-1), 0).reshape(positions.shape)


def put(x: ms.Tensor, positions: ms.Tensor, part: ms.Tensor) -> ms.Tensor:
    updates = (part + ops.zeros(positions.shape, x.dtype)).astype(x.dtype).reshape(-1)
    return ops.TensorScatterUpdate()(x.reshape(-1), positions.reshape(-1, 1), updates).reshape(x.shape)


def variance(x: ms.Tensor, axis: Any = None, keepdims: bool = False, ddof: int = 0) -> ms.Tensor:
    squares = ops.square(x - x.mean(axis, True)).sum(axis, keepdims=keepdims)
    return squares / (x.size // squares.size - ddof)


def tensor_like(value: Any, other: Any) -> ms.Tensor:
    if isinstance(value, ms.Tensor):
        return value
    return ms.Tensor(value, other.dtype if isinstance(other, ms.Tensor) else ms.float32)


def of_pair(function: Callable[..., ms.Tensor]) -> Callable[..., ms.Tensor]:
    return lambda x, y: function(tensor_like(x, y), tensor_like(y, x))


def clip(x: Any, min: Any = None, max: Any = None) -> ms.Tensor:
    if any(isinstance(bound, ms.Tensor) for bound in (min, max)):
        raised = x if min is None else of_pair(ops.maximum)(x, min)
        return raised if max is None else of_pair(ops.minimum)(raised, max)
    return ops.clip(x, min, max)


def flat(x: ms.Tensor, decimals: int = 0) -> ms.Tensor:
    """Rounding, which has no slope."""
    return ops.stop_gradient(ops.round(x * 10.0**decimals) / 10.0**decimals)


def running(function: Callable[..., ms.Tensor]) -> Callable[..., ms.Tensor]:
    return lambda x, axis=None: function(x.reshape(-1), 0) if axis is None else function(x, axis % x.ndim)


def norm(x: ms.Tensor, *, axis: Any = None, keepdims: bool = False) -> ms.Tensor:
    return ops.sqrt(ops.square(x).sum(axis, keepdims=keepdims))


ELEMENTWISE = "abs exp expm1 log log2 log10 log1p sqrt square sin cos tan sinh cosh tanh floor ceil trunc sign".split()

FUNCTIONS: dict[str, Callable[..., ms.Tensor]] = {
    **{name: getattr(ops, name) for name in ELEMENTWISE},
    **OPERATORS,
    "maximum": of_pair(ops.maximum),
    "minimum": of_pair(ops.minimum),
    "clip": clip,
    "round": flat,
    "where": lambda condition, x, y: ops.where(ms.Tensor(condition).bool(), tensor_like(x, y), tensor_like(y, x)),
    "nan_to_num": lambda x: ops.nan_to_num(x),
    "sum": lambda x, axis=None, keepdims=False: x.sum(axis, keepdims=keepdims),
    "mean": lambda x, axis=None, keepdims=False: x.mean(axis, keepdims),
    "max": lambda x, axis=None, keepdims=False: ops.amax(x, axis, keepdims),
    "min": lambda x, axis=None, keepdims=False: ops.amin(x, axis, keepdims),
    "norm": norm,
    "prod": lambda x, axis=None, keepdims=False: ops.ReduceProd(keepdims)(x, () if axis is None else axis),
    "cumsum": running(ops.CumSum()),
    "cumprod": running(ops.CumProd()),
    "matmul": lambda x, y: ops.matmul(x.astype(ms.float32), y.astype(ms.float32)) if x.dtype != y.dtype else x @ y,
    "join": lambda *parts: ops.concat([part.astype(ms.float64).reshape(-1) for part in parts]),
    "var": variance,
    "std": lambda x, axis=None, **options: ops.sqrt(variance(x, axis, **options)),
    "astype": lambda x, dtype: x.astype(DTYPES[dtype]),
    "take": take,
    "put": put,
}


def pull_back(term: Description, variables: list[Description], gradient: Description) -> list[Description]:
    """From the gradient of the term's value, gives that of each variable."""
    incoming = read_tensor(gradient)

    def weighted(*values: ms.Tensor) -> ms.Tensor:
        return (compute(term, values, FUNCTIONS, read_tensor).astype(incoming.dtype) * incoming).sum()

    values = [read_tensor(variable) for variable in variables]
    found = ms.grad(weighted, grad_position=tuple(range(len(values))))(*values)
    return [write_tensor(each) for each in (found if isinstance(found, tuple) else [found])]
