"""The weights of a process, and what a compiled call left in them. This module is imported after MindSpore."""
import gc
import weakref
from typing import Any, Iterator

import mindspore as ms
import numpy as np

from graphstep_recorder.rewind.reading import Reading


def instances_of(*kinds: type) -> list[Any]:
    return [one for one in gc.get_objects() if issubclass(type(one), kinds)]


def is_optimizer(cell: Any) -> bool:
    """There are several base classes of that name."""
    return any(kind.__name__ == "Optimizer" for kind in type(cell).__mro__)


def array_of(tensor: Any) -> Any:
    """On CPU, this is the tensor's own memory."""
    return (tensor.astype(ms.float32) if tensor.dtype == ms.bfloat16 else tensor).asnumpy()


def sum_of_squares(array: Any) -> float:
    """`dot` would wake the threads of BLAS, which then compete with MindSpore's."""
    flat = array.reshape(-1)
    return float(np.einsum("i,i", flat, flat, dtype="float32" if flat.itemsize == 2 else None))


def tensors_in(value: Any, name: str) -> Iterator[tuple[str, Any]]:
    if isinstance(value, (tuple, list, dict)):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from tensors_in(item, f"{name}[{key!r}]")
    elif isinstance(value, ms.Tensor):
        yield name, array_of(value)
    elif isinstance(value, float):
        yield name, np.array(value)


class Snapshot:
    def __init__(self, weights: list[Any], trained: set[str]) -> None:
        self.trained = trained
        self.weights = weights
        self.arrays = [array_of(weight).copy() for weight in weights]
        self.size = sum(array.nbytes for array in self.arrays)

    def restore(self) -> None:
        """Compiled code can miss what `set_data` does."""
        for weight, array in zip(self.weights, self.arrays):
            if array_of(weight).tobytes() != array.tobytes():
                ms.ops.assign(weight, ms.Tensor(array.copy(), weight.dtype))

    def has_trained(self) -> bool:
        pairs = zip(self.weights, self.arrays)
        return any(weight.name in self.trained and not np.array_equal(array_of(weight), array) for weight, array in pairs)

    def renewed(self) -> "Snapshot":
        return Snapshot(self.weights, self.trained)


class State:
    """A compiled function does not say which weights it uses, so these are all that exist."""

    def __init__(self) -> None:
        self.known: list[weakref.ref[Any]] = []
        self.trained: set[str] = set()

    def find_weights(self, objects: list[Any]) -> None:
        weights = [one for one in objects if isinstance(one, ms.Parameter)]
        self.known = [weakref.ref(weight) for weight in weights]
        # `requires_grad` is true of a loss scale and of counters too.
        self.trained = {weight.name for one in filter(is_optimizer, objects) for weight in getattr(one, "parameters", ())}

    def weights(self) -> list[Any]:
        """Reading one that has no value yet would draw its random numbers out of turn."""
        return [weight for weight in (known() for known in self.known) if weight is not None and not weight.has_init]

    def read(self, weights: list[Any], result: Any) -> Reading:
        named = [*tensors_in(result, "result"), *((weight.name, array_of(weight)) for weight in weights)]
        floats = [(name, array) for name, array in named if array.dtype.kind == "f"]
        squares = [sum_of_squares(array) for _, array in floats]
        return Reading([name for name, _ in floats], squares, lambda position: floats[position][1], self.trained)
