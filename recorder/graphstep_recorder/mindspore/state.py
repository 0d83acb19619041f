"""The weights of a process, and what a compiled call left in them. This module is imported after MindSpore."""
import contextlib
import gc
import inspect
import sys
import weakref
from types import FunctionType, MethodType, ModuleType
from typing import Any, Iterator, Optional

import mindspore as ms
import numpy as np

from graphstep_recorder.rewind.reading import Reading

LONG = 8192


def instances_of(*kinds: type) -> list[Any]:
    return [one for one in gc.get_objects() if issubclass(type(one), kinds)]


def is_optimizer(cell: Any) -> bool:
    """There are several base classes of that name."""
    return any(kind.__name__ == "Optimizer" for kind in type(cell).__mro__)


def holds_optimizer(value: Any, depth: int = 3) -> bool:
    """Whether a cell, a function or another object has an optimizer within easy reach."""
    if isinstance(value, ms.nn.Cell):
        return any(is_optimizer(cell) for _, cell in value.cells_and_names())
    if depth == 0 or isinstance(value, (type, ModuleType, ms.Tensor)):
        return False
    if isinstance(value, (FunctionType, MethodType)):
        # A cell of its closure may be empty.
        with contextlib.suppress(ValueError):
            named = inspect.getclosurevars(inspect.unwrap(value))
            return any(holds_optimizer(one, depth - 1) for one in [*named.globals.values(), *named.nonlocals.values()])
    return any(holds_optimizer(one, depth - 1) for one in list(getattr(value, "__dict__", {}).values()))


def array_of(tensor: Any) -> Any:
    """On CPU, this is the tensor's own memory."""
    return (tensor.astype(ms.float32) if tensor.dtype == ms.bfloat16 else tensor).asnumpy()


def sum_of_squares(flat: Any) -> float:
    """For a long array, `dot` would wake the threads of BLAS, which then compete with MindSpore's."""
    if flat.itemsize == 2:
        return float(np.einsum("i,i", flat, flat, dtype="float32"))
    return float(flat.dot(flat) if len(flat) < LONG else np.einsum("i,i", flat, flat))


def tensors_in(value: Any, name: str) -> Iterator[tuple[str, Any]]:
    if isinstance(value, (tuple, list, dict)):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from tensors_in(item, f"{name}[{key!r}]")
    elif isinstance(value, ms.Tensor):
        yield name, array_of(value).reshape(-1)
    elif isinstance(value, float):
        yield name, np.array([value])


def size_of(value: Any) -> int:
    if isinstance(value, (tuple, list, dict)):
        return sum(map(size_of, value.values() if isinstance(value, dict) else value))
    return int(value.nbytes) if isinstance(value, ms.Tensor) else 0


class Weight:
    """Asking for a weight's elements takes longer than reading those of a small one. So they are kept while they stay in place."""

    def __init__(self, parameter: Any, is_trained: bool) -> None:
        self.parameter = weakref.ref(parameter)
        self.name = parameter.name
        self.is_trained = is_trained
        self.view: Any = None
        self.address: Optional[int] = None

    def elements(self) -> Any:
        """None if it is gone, or has no value yet: reading would then draw its random numbers out of turn."""
        parameter = self.parameter()
        if parameter is None or parameter.has_init:
            return None
        if self.address is None or parameter.data_ptr() != self.address:
            self.view = array_of(parameter).reshape(-1)
            is_own_memory = hasattr(parameter, "data_ptr") and parameter.data_ptr() == self.view.ctypes.data
            self.address = self.view.ctypes.data if is_own_memory else None
        return self.view


def elements_of(weights: list[Weight]) -> list[tuple[Weight, Any]]:
    sys.modules[ms.jit.__module__]._pynative_executor.sync()
    return [(weight, elements) for weight in weights if (elements := weight.elements()) is not None]


def read(weights: list[Weight], result: Any) -> Reading:
    results = list(tensors_in(result, "result"))
    scalars = [float(array[0]) for _, array in results if array.size == 1 and array.dtype.kind == "f"]
    named = [*results, *((weight.name, elements) for weight, elements in elements_of(weights))]
    floats = [pair for pair in named if pair[1].dtype.kind == "f"]
    trained = {weight.name for weight in weights if weight.is_trained}
    return Reading([name for name, _ in floats], [sum_of_squares(array) for _, array in floats], lambda i: floats[i][1], trained, scalars)


def weights_among(objects: list[Any]) -> list[Weight]:
    """A compiled function does not say which weights it uses, so it is given all. `requires_grad` is true of counters too."""
    trained = {id(weight) for one in filter(is_optimizer, objects) for weight in getattr(one, "parameters", ())}
    return [Weight(one, id(one) in trained) for one in objects if isinstance(one, ms.Parameter)]


class Snapshot:
    def __init__(self, weights: list[Weight], spare: dict[Weight, Any]) -> None:
        """`spare` has the memory of a snapshot that was dropped, which is twice as fast to write as new memory."""
        self.spare = spare
        self.copies: dict[Weight, Any] = {}
        for weight, elements in elements_of(weights):
            copy = spare.pop(weight, None)
            if copy is None or (copy.shape, copy.dtype) != (elements.shape, elements.dtype):
                copy = np.empty_like(elements)
            copy[...] = elements
            self.copies[weight] = copy
        self.size = sum(copy.nbytes for copy in self.copies.values())

    def __del__(self) -> None:
        self.spare.update(self.copies)

    def restore(self) -> None:
        """Compiled code can miss what `set_data` does."""
        for weight, elements in elements_of(list(self.copies)):
            parameter, copy = weight.parameter(), self.copies[weight]
            if parameter is not None and elements.tobytes() != copy.tobytes():
                ms.ops.assign(parameter, ms.Tensor(copy.reshape(parameter.shape).copy(), parameter.dtype))

    def has_trained(self) -> bool:
        return any(weight.is_trained and not np.array_equal(weight.elements(), copy) for weight, copy in self.copies.items())

    def renewed(self) -> "Snapshot":
        return Snapshot(list(self.copies), {})
