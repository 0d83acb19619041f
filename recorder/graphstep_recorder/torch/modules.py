"""What a recording must know of PyTorch's objects. This module is imported after PyTorch."""
import os
import weakref
from typing import Any, Callable, Hashable, Optional

import torch
from torch.multiprocessing.reductions import StorageWeakRef

from graphstep_recorder.patching import after
from graphstep_recorder.trace.constructions import note_construction
from graphstep_recorder.trace.paths import attribute_paths
from graphstep_recorder.trace.values import Description, unknown

MEMBERS = ("_parameters", "_buffers", "_modules")
LARGEST_CONSTANT = 1 << 16


def children(module: Any) -> list[tuple[str, Any]]:
    return [(name, child) for name, child in vars(module).get("_modules", {}).items() if child is not None]


def is_wrapper(module: Any) -> bool:
    return type(module).__name__ in ("DataParallel", "DistributedDataParallel", "OptimizedModule")


class Modules:
    def __init__(self) -> None:
        self.folder = os.path.dirname(torch.__file__) + os.sep
        self.internals = set(vars(torch.nn.Module())) - {"training"}
        self.made: weakref.WeakValueDictionary[int, Any] = weakref.WeakValueDictionary()
        self.named: weakref.WeakValueDictionary[int, Any] = weakref.WeakValueDictionary()
        self.weights: dict[Hashable, tuple[str, Any]] = {}
        after(torch.nn.Module, "__init__", lambda module: note_construction(module, self))
        after(torch.optim.Optimizer, "__init__", lambda optimizer: note_construction(optimizer, self, "optimizer"))
        for method in ("__init__", "__setstate__"):
            after(torch.nn.Module, method, lambda module: self.made.update({id(module): module}))

    def owns(self, file: str) -> bool:
        return file.startswith(self.folder)

    def is_layer(self, value: object) -> bool:
        return issubclass(type(value), (torch.nn.Module, torch.optim.Optimizer))

    def is_tensor(self, value: object) -> bool:
        return issubclass(type(value), torch.Tensor)

    def describe(self, value: Any, keep_array: Callable[[Any], Description]) -> Optional[Description]:
        if self.is_tensor(value):
            weight = self.weight(value)
            if weight:
                return {"weight": weight[0]}
            array = self.elements(value) if value.numel() <= LARGEST_CONSTANT else None
            return unknown("it is a constant that the recording did not keep") if array is None else keep_array(array)
        if type(value) is torch.Size:
            return {"tuple": list(value)}
        return str(value).removeprefix("torch.") if type(value) in (torch.dtype, torch.device) else None

    def attributes(self, layer: Any) -> dict[str, Any]:
        own = vars(layer)
        if isinstance(layer, torch.optim.Optimizer):
            # A setting in which the groups differ is left out.
            first, *rest = layer.param_groups
            return {name: value for name, value in first.items() if name != "params" and all(group.get(name) == value for group in rest)}
        found = {name: value for name, value in own.items() if name not in self.internals}
        for members in MEMBERS:
            found.update(own.get(members) or {})
        return found

    def weights_of(self, layer: Any) -> list[tuple[Any, bool]]:
        return [(weight, weight.requires_grad) for weight in torch.nn.Module.parameters(layer)]

    def paths(self, layers: list[Any]) -> dict[int, str]:
        return attribute_paths(layers, list(self.made.values()), children, is_wrapper)

    def type_of(self, tensor: Any) -> tuple[str, list[int]]:
        return str(tensor.dtype).removeprefix("torch."), [] if tensor.is_nested else list(tensor.shape)

    def is_dense(self, tensor: Any) -> bool:
        return type(tensor) in (torch.Tensor, torch.nn.Parameter) and tensor.layout == torch.strided and not tensor.is_nested

    def elements(self, tensor: Any) -> Any:
        if not self.is_dense(tensor) or tensor.is_meta or tensor.is_quantized or "float8" in str(tensor.dtype):
            return None
        with torch._C._DisableTorchDispatch(), torch.no_grad():
            return (tensor.float() if tensor.dtype == torch.bfloat16 else tensor).numpy(force=True)

    def identity(self, tensor: Any) -> tuple[Hashable, Optional[Hashable], object]:
        """Autograd hands a saved tensor back as another object, so a tensor is known by the memory that it looks at."""
        if not self.is_dense(tensor):
            return id(tensor), None, tensor
        storage = StorageWeakRef(tensor.untyped_storage())
        return (storage.cdata, tensor.storage_offset(), tensor.shape, tensor.stride(), tensor.dtype), storage.cdata, storage

    def learn(self, module: Any) -> None:
        """Call this before a module runs outside any other. Its weights may have moved to another device or type."""
        modules = [*self.named.values(), *module.modules()]
        self.named.update({id(one): one for one in modules})
        paths = self.paths(modules)
        loose = {key: weight for key, weight in self.weights.items() if weight[0].startswith("weight#")}
        self.weights = {}
        for one in modules:
            for name, tensor in [*one._parameters.items(), *one._buffers.items()]:
                if tensor is not None:
                    path = paths[id(one)]
                    self.weights.setdefault(self.identity(tensor)[0], (f"{path}.{name}" if path else name, tensor))
        self.weights = {**loose, **self.weights}

    def weight(self, tensor: Any) -> Optional[tuple[str, Any]]:
        key = self.identity(tensor)[0]
        if key not in self.weights and type(tensor) is torch.nn.Parameter:
            owners = (one for one in list(self.made.values()) if any(own is tensor for own in one._parameters.values()))
            for owner in list(owners)[:1]:
                self.learn(owner)
            self.weights.setdefault(key, (f"weight#{len(self.weights)}", tensor))
        return self.weights.get(key)

    def on_gradient(self, tensor: Any, hook: Callable[[Any], Any]) -> Optional[Callable[[], None]]:
        return tensor.register_hook(hook).remove if tensor.requires_grad else None
