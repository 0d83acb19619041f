"""Gives a compiled call arguments that MindSpore can dump.

The file of an argument that eager code sliced or transposed holds the whole memory of its source, and says neither
where the argument lies in it nor in which order.
"""
from types import ModuleType
from typing import Any


def is_partial_view(tensor: Any) -> bool:
    try:
        return not tensor.is_contiguous() or tensor.untyped_storage().size() > tensor.nbytes
    except RuntimeError:
        # A tensor that is yet to be initialised has no memory.
        return False


def dumpable(mindspore: ModuleType, argument: Any) -> Any:
    """Only on CPU does compiled code never write into a view, so that a copy gives the same results."""
    may_be_view = type(argument) is mindspore.Tensor and hasattr(argument, "untyped_storage")
    if may_be_view and mindspore.get_context("device_target") == "CPU" and is_partial_view(argument):
        return argument.copy()
    return argument
