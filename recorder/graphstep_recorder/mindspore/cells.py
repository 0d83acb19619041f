"""What the trace must know of MindSpore's objects."""
import os
import weakref
from typing import Any, Callable, Iterable, MutableMapping, Optional

from graphstep_recorder.patching import after
from graphstep_recorder.trace.constructions import note_construction
from graphstep_recorder.trace.paths import attribute_paths
from graphstep_recorder.trace.values import Description, unknown

MEMBERS = ("_params", "_buffers", "_params_list", "_cells")
ADDED_BY_COMPILER = ("_func_graph_flags", "_mutable_flags", "arguments_key", "compile_phase", "current_phase")


class CellKey:
    """An attribute of every cell that gives its `id`. The compiler tells Python only that a variable holds a function."""

    def __init__(self, asked: MutableMapping[int, Any]) -> None:
        self.asked = asked

    def __get__(self, cell: object, _owner: type) -> int:
        if cell is not None:
            self.asked[id(cell)] = cell
        return id(cell)


class Cells:
    def __init__(self, mindspore: Any) -> None:
        self.mindspore = mindspore
        self.folder = os.path.dirname(mindspore.__file__) + os.sep
        self.made: weakref.WeakValueDictionary[int, Any] = weakref.WeakValueDictionary()
        self.asked: MutableMapping[int, Any] = weakref.WeakValueDictionary()
        self.unwritten: MutableMapping[int, Any] = weakref.WeakValueDictionary()
        self.compiled: MutableMapping[int, Any] = weakref.WeakValueDictionary()
        cell = mindspore.nn.Cell
        self.internals: set[str] = set()
        cell.graphstep_key = CellKey(self.asked)
        after(cell, "__init__", self.note)

    def note(self, cell: Any) -> None:
        self.made[id(cell)] = cell
        self.internals = self.internals or {*vars(cell), *ADDED_BY_COMPILER} - {"training"}
        kinds = {kind.__name__ for kind in type(cell).__mro__}
        note_construction(cell, self, "optimizer" if "Optimizer" in kinds else "loss" if "LossBase" in kinds else None)
        if "Optimizer" in kinds:
            self.unwritten[id(cell)] = cell

    def unwritten_with(self, compiled: object) -> list[Any]:
        """The new optimizers, and a cell that is compiled for the first time. Only the framework's code may hold these."""
        if self.is_layer(compiled) and id(compiled) not in self.compiled:
            self.compiled[id(compiled)] = self.unwritten[id(compiled)] = compiled
        cells = list(self.unwritten.values())
        self.unwritten.clear()
        return cells

    def owns(self, file: str) -> bool:
        return file.startswith(self.folder)

    def is_layer(self, value: object) -> bool:
        return issubclass(type(value), self.mindspore.nn.Cell)

    def describe(self, value: Any, keep_array: Callable[[Any], Description]) -> Optional[Description]:
        kind, mindspore = type(value), self.mindspore
        if issubclass(kind, mindspore.Parameter):
            return {"weight": value.name}
        if issubclass(kind, mindspore.Tensor):
            # Reading a tensor that is yet to be initialised would draw random numbers.
            if value.has_init or value.dtype == mindspore.bfloat16 or any(size < 0 for size in value.shape):
                return unknown("it is a constant that the recording did not keep")
            return keep_array(value.asnumpy())
        if issubclass(kind, mindspore.dtype.Type):
            return str(value).lower()
        if issubclass(kind, mindspore.ops.Primitive):
            return {"text": f"primitive {value.name}"}
        return None

    def attributes(self, layer: Any) -> dict[str, Any]:
        own = vars(layer)
        found = {name: value for name, value in own.items() if name not in self.internals}
        for members in MEMBERS:
            found.update(own.get(members) or {})
        return found

    def weights_of(self, layer: Any) -> list[tuple[Any, bool]]:
        return [(weight, weight.requires_grad) for weight in self.mindspore.nn.Cell.get_parameters(layer)]

    def is_pre_hook(self, function: Any) -> bool:
        hooks = (hook for cell in list(self.made.values()) for hook in (getattr(cell, "_forward_pre_hook", None) or {}).values())
        return any(getattr(hook, "__func__", hook) is function for hook in hooks)

    def has_state(self, values: Iterable[Any]) -> bool:
        """Whether a weight that is not trained, such as a moving mean, is among the values or in one of the cells."""
        weights = []
        for value in values:
            if self.is_layer(value) and not issubclass(type(value), self.mindspore.nn.Optimizer):
                weights += value.get_parameters()
            elif issubclass(type(value), self.mindspore.Parameter):
                weights.append(value)
        return any(not weight.requires_grad for weight in weights)

    def paths(self, layers: list[Any]) -> dict[int, str]:
        def children(cell: Any) -> list[tuple[str, Any]]:
            return [(name, child) for name, child in vars(cell).get("_cells", {}).items() if child is not None]

        # Weights' names leave out the same cells, such as `TrainOneStepCell` and `WithLossCell`.
        return attribute_paths(layers, list(self.made.values()), children, lambda cell: vars(cell).get("_auto_prefix") is False)
