"""What eager recording and feeding must know of TensorFlow's tensors. This module is imported after TensorFlow."""
import weakref
from typing import Any, Callable, Hashable, Optional

import tensorflow as tf
from tensorflow.python.framework.ops import EagerTensor
from tensorflow.python.ops.resource_variable_ops import BaseResourceVariable

from graphstep_recorder.patching import after
from graphstep_recorder.tensorflow.layers import Layers
from graphstep_recorder.trace.values import Description


class Tensors(Layers):
    def __init__(self) -> None:
        super().__init__(str)
        # Both by the id of a handle.
        self.variables: weakref.WeakValueDictionary[int, Any] = weakref.WeakValueDictionary()
        self.unique_names: dict[int, str] = {}
        # An operator is heard of when it has run, so the values that it may have overwritten are kept.
        self.earlier: dict[str, Any] = {}
        self.reads_earlier = False
        after(BaseResourceVariable, "__init__", lambda variable: self.variables.setdefault(variable._handle._id, variable))

    def is_layer(self, value: object) -> bool:
        return super().is_layer(value) or self.is_keras(value, "Optimizer") or self.is_keras(value, "Loss")

    def paths(self, layers: list[Any]) -> dict[int, str]:
        return super().paths([layer for layer in layers if Layers.is_layer(self, layer)])

    def is_tensor(self, value: object) -> bool:
        return issubclass(type(value), (EagerTensor, BaseResourceVariable)) or self.is_keras(value, "Variable")

    def describe(self, value: Any, keep_array: Callable[[Any], Description]) -> Optional[Description]:
        weight = self.is_tensor(value) and self.weight(value)
        return {"weight": weight[0]} if weight else {"text": "symbolic tensor"} if tf.is_symbolic_tensor(value) else super().describe(value, keep_array)

    def type_of(self, tensor: Any) -> tuple[str, list[int]]:
        return tf.as_dtype(tensor.dtype).name, list(tensor.shape)

    def elements(self, tensor: Any) -> Any:
        weight = self.weight(tensor)
        if weight:
            if not self.reads_earlier:
                self.earlier[weight[0]] = weight[1].read_value()
            tensor = self.earlier.get(weight[0])
        if tensor is None or not tensor.dtype.is_numpy_compatible:
            return None
        array = tensor._numpy()
        return array.astype("float32") if tensor.dtype == tf.bfloat16 else array if hasattr(array, "dtype") else None

    def identity(self, tensor: Any) -> tuple[Hashable, Optional[Hashable], object]:
        return getattr(tensor, "_id", id(tensor)), None, None

    def weights(self) -> dict[str, Any]:
        variables = dict(self.variables)
        if any(key not in self.unique_names for key in variables):
            names, taken = self.weight_names(list(variables.values())), set(self.unique_names.values())
            for key in (key for key in variables if key not in self.unique_names):
                name = names.get(key, "Variable")
                self.unique_names[key] = f"{name}#{len(taken)}" if name in taken else name
                taken.add(self.unique_names[key])
        return {self.unique_names[key]: variable for key, variable in variables.items()}

    def weight(self, tensor: Any) -> Optional[tuple[str, Any]]:
        variable = tensor._value if self.is_keras(tensor, "Variable") else tensor
        key = getattr(getattr(variable, "_handle", variable), "_id", -1)
        if key not in self.variables:
            return None
        if key not in self.unique_names:
            self.weights()
        return self.unique_names[key], self.variables[key]

    def on_gradient(self, tensor: Any, hook: Callable[[Any], Any]) -> None:
        """A tape tells of its gradients itself."""

    def tensor_like(self, tensor: Any, array: Any) -> Any:
        return tf.cast(array, tensor.dtype)

    def assign(self, weight: Any, array: Any) -> None:
        weight.assign(self.tensor_like(weight, array))

    def overwrite(self, tensor: Any, array: Any) -> bool:
        return False

    def stand_in(self, tensor: Any, array: Any) -> Any:
        return self.tensor_like(tensor, array) + (tensor - tf.stop_gradient(tensor))
