"""What eager recording and feeding must know of MindSpore's tensors."""
import contextlib
import ctypes
import weakref
from collections import Counter
from typing import Any, Callable, Hashable, Optional

from graphstep_recorder.mindspore.cells import Cells
from graphstep_recorder.trace.values import Description


class Tensors:
    def __init__(self, mindspore: Any, cells: Cells) -> None:
        self.mindspore = mindspore
        self.cells = cells
        self.names: dict[int, str] = {}

    def owns(self, file: str) -> bool:
        return self.cells.owns(file)

    def is_layer(self, value: object) -> bool:
        return self.cells.is_layer(value)

    def attributes(self, layer: Any) -> dict[str, Any]:
        return self.cells.attributes(layer)

    def weights_of(self, layer: Any) -> list[tuple[Any, bool]]:
        return self.cells.weights_of(layer)

    def paths(self, layers: list[Any]) -> dict[int, str]:
        return self.cells.paths(layers)

    def describe(self, value: Any, keep_array: Callable[[Any], Description]) -> Optional[Description]:
        weight = self.weight(value)
        return {"weight": weight[0]} if weight else self.cells.describe(value, keep_array)

    def is_tensor(self, value: object) -> bool:
        return issubclass(type(value), (self.mindspore.Tensor, self.mindspore.Parameter))

    def type_of(self, tensor: Any) -> tuple[str, list[int]]:
        return str(tensor.dtype).lower(), list(tensor.shape)

    def elements(self, tensor: Any) -> Any:
        """Reading a tensor that is yet to be initialised would draw its random numbers out of turn."""
        if tensor.has_init or any(size is None or size < 0 for size in tensor.shape):
            return None
        array = tensor.asnumpy()
        return array.astype("float32") if tensor.dtype == self.mindspore.bfloat16 else array

    def identity(self, tensor: Any) -> tuple[Hashable, Optional[Hashable], object]:
        memory = None
        # A tensor that no operator has used has no storage.
        with contextlib.suppress(RuntimeError):
            memory = tensor.untyped_storage().data_ptr() or None
        return id(tensor), memory, tensor

    def weights(self) -> dict[str, Any]:
        """Weights that have one name go by the paths of their cells."""
        cells = list({id(cell): cell for root in list(self.cells.made.values()) for _, cell in root.cells_and_names()}.values())
        held = {id(weight): (cell, name, weight) for cell in reversed(cells) for name, weight in cell._params.items() if weight is not None}
        counts = Counter(weight.name for _, _, weight in held.values())
        paths = self.paths(cells) if max(counts.values(), default=0) > 1 else {}
        for cell, name, weight in reversed(held.values()):
            self.name(weight, weight.name if counts[weight.name] == 1 else f"{paths[id(cell)]}.{name}".lstrip("."))
        return {self.names[id(weight)]: weight for _, _, weight in held.values()}

    def name(self, weight: Any, name: str) -> None:
        if id(weight) not in self.names:
            taken = set(self.names.values())
            self.names[id(weight)] = next(one for one in [name, *(f"{name}#{n}" for n in range(2, len(taken) + 3))] if one not in taken)
            weakref.finalize(weight, self.names.pop, id(weight), None).atexit = False

    def weight(self, tensor: Any) -> Optional[tuple[str, Any]]:
        if not issubclass(type(tensor), self.mindspore.Parameter):
            return None
        if not self.names:
            self.weights()
        self.name(tensor, tensor.name)
        return self.names[id(tensor)], tensor

    def on_gradient(self, tensor: Any, hook: Callable[[Any], Any]) -> Optional[Callable[[], None]]:
        is_weight = self.weight(tensor) is not None
        if not self.is_differentiating() or "loat" not in str(tensor.dtype) or (is_weight and not tensor.requires_grad):
            return None
        with contextlib.suppress(RuntimeError):
            return tensor.register_hook(lambda gradient: hook(gradient)).remove
        return None

    def is_differentiating(self) -> bool:
        return bool(self.mindspore.common.api._pynative_executor.grad_flag())

    def tensor_like(self, tensor: Any, array: Any) -> Any:
        return self.mindspore.Tensor(array.copy(), tensor.dtype)

    def assign(self, weight: Any, array: Any) -> None:
        """Compiled code can miss what `set_data` does to a weight that has run."""
        if weight.has_init or not self.overwrite(weight, array):
            weight.set_data(self.tensor_like(weight, array))

    def overwrite(self, tensor: Any, array: Any) -> bool:
        if self.mindspore.get_context("device_target") != "CPU" or tensor.dtype == self.mindspore.bfloat16 or not tensor.is_contiguous():
            return False
        own = tensor.asnumpy()
        content = array.astype(own.dtype).tobytes()
        # The array of a view is a copy.
        ctypes.memmove(tensor.data_ptr() if hasattr(tensor, "data_ptr") else own.ctypes.data, content, len(content))
        return bool(tensor.asnumpy().tobytes() == content)

    def stand_in(self, tensor: Any, array: Any) -> Any:
        return self.tensor_like(tensor, array) + (tensor - self.mindspore.ops.stop_gradient(tensor))
