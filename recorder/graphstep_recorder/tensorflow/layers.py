"""What the trace must know of TensorFlow's and Keras's objects. This module is imported after TensorFlow."""
import functools
import re
import sys
import weakref
from typing import Any, Callable, Iterator, Optional

import tensorflow as tf

from graphstep_recorder.patching import after
from graphstep_recorder.trace.constructions import note_construction
from graphstep_recorder.trace.paths import attribute_paths
from graphstep_recorder.trace.values import Description, unknown

# The framework, and the packages that it calls while it traces.
PACKAGES = "tensorflow tensorflow_estimator tensorboard keras tf_keras absl astunparse flatbuffers gast google h5py"
PACKAGES += " ml_dtypes namex numpy opt_einsum optree packaging rich scipy six termcolor typing_extensions wrapt"
UNNAMED = re.compile(r"(.*/)?Variable(_\d+)?")


class Layers:
    def __init__(self, key_of: Callable[[Any], str]) -> None:
        self.key_of = key_of
        self.keras: Any = None
        self.keras_variables: weakref.WeakValueDictionary[int, Any] = weakref.WeakValueDictionary()
        # By the id of a variable's handle.
        self.names: dict[int, str] = {}
        # Under `fit`, no variable of the user's holds these.
        self.optimizers_and_losses: weakref.WeakValueDictionary[int, Any] = weakref.WeakValueDictionary()
        after(tf.Module, "__init__", self.note)

    def note(self, made: Any, role: Optional[str] = None) -> None:
        note_construction(made, self, role)
        if role:
            self.optimizers_and_losses[id(made)] = made

    def learn_keras(self, keras: Any) -> None:
        self.keras = keras
        after(keras.Variable, "__init__", lambda variable: self.keras_variables.update({id(variable): variable}))
        after(keras.Layer, "__init__", self.note)
        after(keras.Loss, "__init__", lambda loss: self.note(loss, "loss"))
        after(keras.Optimizer, "__init__", lambda optimizer: self.note(optimizer, "optimizer"))

    @functools.cache
    def owns(self, file: str) -> bool:
        modules = [vars(sys.modules[name]) for name in PACKAGES.split() if name in sys.modules]
        places = [place for module in modules for place in [*module.get("__path__", []), module.get("__file__")]]
        return "/__autograph_generated_file" in file or any(file == place or file.startswith(f"{place}/") for place in places)

    def is_keras(self, value: object, name: str) -> bool:
        return self.keras is not None and issubclass(type(value), getattr(self.keras, name))

    def is_layer(self, value: object) -> bool:
        return issubclass(type(value), tf.Module) or self.is_keras(value, "Layer")

    def describe(self, value: Any, keep_array: Callable[[Any], Description]) -> Optional[Description]:
        if self.is_keras(value, "Variable"):
            value = value._value
        kind = type(value)
        if issubclass(kind, tf.Variable):
            handle = vars(value).get("_handle")
            return {"weight": str(handle._id)} if handle is not None else unknown("it has a copy on each replica")
        if tf.is_symbolic_tensor(value):
            return {"tensor": self.key_of(value)}
        if issubclass(kind, tf.Tensor):
            return keep_array(value._numpy()) if value.dtype.is_numpy_compatible else {"text": f"{value.dtype.name} tensor"}
        if issubclass(kind, tf.IndexedSlices):
            return {"dict": [[name, self.describe(getattr(value, name), keep_array)] for name in ("values", "indices")]}
        if issubclass(kind, tf.TensorShape):
            return {"tuple": value.as_list()} if value.rank is not None else {"text": "unknown shape"}
        return value.name if issubclass(kind, tf.DType) else None

    def attributes(self, layer: Any) -> dict[str, Any]:
        """Keras keeps its own state under private names, and some weights behind properties."""
        found = {name: value for name, value in vars(layer).items() if not self.is_own_state(name)}
        for name in ("kernel", "embeddings", "layers"):
            if f"_{name}" in vars(layer) and isinstance(getattr(type(layer), name, None), property):
                found.setdefault(name, layer.layers if name == "layers" else vars(layer)[f"_{name}"])
        return found

    def weights_of(self, layer: Any) -> list[tuple[Any, bool]]:
        listing = self.keras.Layer.weights if self.is_keras(layer, "Layer") else tf.Module.variables
        return [(weight, weight.trainable) for weight in listing.fget(layer)]

    @functools.cache
    def is_own_state(self, name: str) -> bool:
        """Whether Keras or TensorFlow, and not the user, set a private attribute."""
        owners = [tf.Module, *([self.keras.Model, self.keras.Sequential, self.keras.Function] if self.keras else [])]
        methods = [member for owner in owners for kind in owner.__mro__ for member in vars(kind).values()]
        codes = [getattr(getattr(method, "__wrapped__", method), "__code__", None) for method in methods]
        return name.startswith("_") and (name.startswith("_self_") or any(code and name in code.co_names for code in codes))

    def members(self, layer: Any) -> Iterator[tuple[str, Any]]:
        for name, value in vars(layer).items():
            if not name.startswith("_self_"):
                items = enumerate(value) if isinstance(value, (list, tuple)) else value.items() if isinstance(value, dict) else ()
                yield from [(name, value), *((f"{name}.{key}", item) for key, item in items)]

    def paths(self, layers: list[Any]) -> dict[int, str]:
        """A Keras layer has a path of its own, with which its weights' names begin."""
        modules = [layer for layer in layers if not self.is_keras(layer, "Layer")]

        def children(module: Any) -> list[tuple[str, Any]]:
            return [(name, value) for name, value in self.members(module) if self.is_layer(value)]

        paths = attribute_paths(modules, [], children, lambda _: False)
        for module in modules:
            for name, value in self.members(module):
                if issubclass(type(value), tf.Variable) and vars(value).get("_handle") is not None:
                    self.names.setdefault(value._handle._id, ".".join(filter(None, [paths[id(module)], name])))
        return {**{id(layer): layer.path or layer.name for layer in layers if id(layer) not in paths}, **paths}

    def weight_names(self, variables: list[Any]) -> dict[int, str]:
        """By the id of a handle. A variable that nobody named is left out: the line that made it gives its name."""
        named = [(variable, variable.name.removesuffix(":0")) for variable in variables]
        kept = [(variable._value, variable.path) for variable in list(self.keras_variables.values())]
        handles = [(getattr(variable, "__dict__", {}).get("_handle"), name) for variable, name in [*named, *kept]]
        explicit = {handle._id: name for handle, name in handles if handle is not None and not UNNAMED.fullmatch(name)}
        return {**explicit, **self.names}
