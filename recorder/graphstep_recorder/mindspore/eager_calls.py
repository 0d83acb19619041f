"""The calls with which eager MindSpore code begins a step: those of cells, and of differentiated functions."""
import functools
import os
import sys
from typing import Any, Callable, Iterator

from graphstep_recorder.eager.calls import Calls, layer_call, run_call
from graphstep_recorder.mindspore.operators import Patch


def is_optimizer(cell: Any) -> bool:
    """There are several base classes of that name."""
    return any(kind.__name__ == "Optimizer" for kind in type(cell).__mro__)


def is_jit(function: Any) -> bool:
    return getattr(getattr(function, "__code__", None), "co_name", "") == "staging_specialize"


def call_patches(mindspore: Any, calls: Calls) -> Iterator[Patch]:
    recorder, base = calls.recorder, sys.modules["mindspore.ops.composite.base"]
    call_cell = mindspore.nn.Cell.__call__
    call_eagerly = layer_call(call_cell, calls, lambda _: None, is_optimizer)

    @functools.wraps(call_cell)
    def call(cell: Any, /, *args: Any, **kwargs: Any) -> Any:
        compiles = mindspore.get_context("mode") == mindspore.GRAPH_MODE or is_jit(cell.construct)
        return (call_cell if compiles and os.environ.get("MS_JIT") != "0" else call_eagerly)(cell, *args, **kwargs)

    def forward(original: Callable[..., Any], skipped: int) -> Callable[..., Any]:
        """Its first arguments are MindSpore's own, among them the function. It returns that one's result last."""

        @functools.wraps(original)
        def run(*args: Any, **kwargs: Any) -> Any:
            def run_with(arguments: Any) -> Any:
                result = original(*args[:skipped], *arguments[0], **arguments[1])
                recorder.differentiate(result[-1] if isinstance(result, tuple) else ())
                return result

            function = args[skipped > 2]
            return run_call(calls, ("gradient", getattr(function, "__code__", id(function))), (args[skipped:], kwargs), run_with)

        return run

    executor = type(sys.modules[mindspore.jit.__module__]._pynative_executor)

    def backward(original: Callable[..., Any]) -> Callable[..., Any]:
        @functools.wraps(original)
        def run(*args: Any, **kwargs: Any) -> Any:
            result = original(*args, **kwargs)
            recorder.awaits_update = True
            recorder.derive(result, are_gradients=True)
            return result

        return run

    yield mindspore.nn.Cell, "__call__", call
    if hasattr(base, "_pynative_forward_run"):
        yield base, "_pynative_forward_run", forward(base._pynative_forward_run, 2)
    else:
        for owner in (base.GradOperation, base._Grad):
            yield owner, "_pynative_forward_run", forward(owner._pynative_forward_run, 4)
    for name in filter(lambda name: hasattr(executor, name), ("grad", "grad_aux")):
        yield executor, name, backward(getattr(executor, name))
