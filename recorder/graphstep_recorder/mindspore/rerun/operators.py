"""Runs one operator of a graph. The dump gives names and numbers, which are only ever looked up or passed as data."""
from __future__ import annotations

import inspect
from typing import Any, Callable

import mindspore as ms
from mindspore import ops
from mindspore.ops.operations import _grad_ops
from graphstep_recorder.rerun.arrays import Description

from .dropout import DROPOUTS, drop_again
from .names import PURE_OPERATORS
from .tensors import DTYPES, read_tensor, write_tensor

MODULES = [ops.operations, _grad_ops, ops.operations.nn_ops, ops.operations.array_ops, ops.operations.math_ops]
MODULES += [ops.auto_generate] if hasattr(ops, "auto_generate") else []

# Kernels read these attributes, which the constructors work out instead of taking them.
DERIVED = {"format", "pad_list", "groups", "strides", "dilations", "num", "N", "n", "sens", "size_splits", "epsilon"}
FLOATS = {"sens", "epsilon"}

# Their third operand is the shape of the result, a constant that no file holds.
TAKE_RESULT_SHAPE = {"Conv2DBackpropInput", "Conv2DBackpropFilter", "Conv2DTranspose"}

INT64_MAX = 2**63 - 1


def dense(attributes: dict[str, Any], x: ms.Tensor, weight: ms.Tensor, bias: ms.Tensor) -> ms.Tensor:
    return ops.MatMul(bool(attributes.get("transpose_a")), bool(attributes.get("transpose_b")))(x, weight) + bias


def softmax_gradient(_: Any, y: ms.Tensor, gradient: ms.Tensor) -> ms.Tensor:
    return y * (gradient - (y * gradient).sum(-1, keepdims=True))


# Kernels that older compilers fuse on the CPU, and that Python cannot call.
FUSIONS: dict[str, Callable[..., ms.Tensor]] = {
    "MatMulBiasAddFusion": dense,
    "MatMulBiasAddReluFusion": lambda *arguments: ops.relu(dense(*arguments)),
    "SoftmaxGradFusion": softmax_gradient,
}


def operator_class(name: str) -> type:
    found = [getattr(module, name) for module in MODULES if name in PURE_OPERATORS and hasattr(module, name)]
    if not found:
        raise LookupError("it is random, or not known to depend on its operands alone")
    return found[0]


def plain(literal: Any, like: Any = None) -> Any:
    """Undoes JSON, which has no tuples, writes 1.0 as 1, and rounds the largest integers up."""
    if isinstance(literal, list):
        return tuple(plain(item, like) for item in literal)
    if type(literal) is not int:
        return literal
    return float(literal) if isinstance(like, float) else max(-INT64_MAX, min(literal, INT64_MAX))


def settings_of(cls: Any) -> dict[str, Any]:
    """The parameters of an operator's constructor, with their defaults."""
    parameters = list(inspect.signature(cls.__init__).parameters.values())[1:]
    return {parameter.name: parameter.default for parameter in parameters}


def argument_of(operand: Description) -> Any:
    if "literal" in operand:
        return plain(operand["literal"], 0.0 if operand["float"] else None)
    return read_tensor(operand["tensor"]) if "tensor" in operand else None


def with_tuples(arguments: list[Any], sizes: list[int]) -> list[Any]:
    """Regroups the operands that the graph spread out. A negative size stands for one that is no tuple."""
    grouped = []
    for size in sizes:
        grouped.append(arguments[0] if size < 0 else tuple(arguments[:size]))
        arguments = arguments[1 if size < 0 else size :]
    return grouped + arguments


def call(name: str, attributes: dict[str, Any], arguments: list[Any], results: list[Description]) -> Any:
    if name in FUSIONS:
        return FUSIONS[name](attributes, *arguments)
    cls = operator_class(name)
    if name == "Cast":
        return ops.cast(arguments[0], DTYPES[results[0]["dtype"]])
    if name in TAKE_RESULT_SHAPE:
        arguments[2] = tuple(results[0]["shape"])
    if name == "UnsortedSegmentSum":
        arguments[2] = results[0]["shape"][0]
    if name.endswith("View"):
        # Only the class's own call gives a view its strides.
        return cls()(*arguments)
    defaults = settings_of(cls)
    primitive = ops.Primitive(name)
    if hasattr(cls, "__infer__") and not hasattr(ops, "auto_generate"):
        # In older versions, such a class works out its result's shape in Python.
        primitive = cls(**{key: plain(attributes[key], like) for key, like in defaults.items() if key in attributes})
    for key, value in attributes.items():
        if key in defaults or key in DERIVED:
            primitive.add_prim_attr(key, plain(value, 0.0 if key in FLOATS else defaults.get(key)))
    return primitive(*with_tuples(arguments, attributes.get("dyn_input_sizes", [])))


def run_operator(
    name: str,
    attributes: dict[str, Any],
    operands: list[Description],
    results: list[Description],
    overwrites: list[int],
    outputs: list[Description | None],
) -> list[Description]:
    """Gives the results, and then the operands at the positions in `overwrites` as the operator left them."""
    arguments = [argument_of(operand) for operand in operands]
    if name in DROPOUTS:
        return [write_tensor(each) for each in drop_again(name, attributes, arguments, outputs[-1])]
    for position in overwrites:
        arguments[position] = ms.Parameter(arguments[position], name=f"operand{position}")
    made = call(name, attributes, arguments, results)
    products = list(made) if isinstance(made, (tuple, list)) else [made]
    written = [arguments[position] for position in overwrites]
    if 0 in overwrites:
        # The results stand for the updated state, but some kernels never write them.
        products[: len(written)] = written[: len(products)]
    return [write_tensor(each) for each in products[: len(results)] + written]
