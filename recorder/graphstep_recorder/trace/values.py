"""Describes live Python values for the trace. It runs none of the user's code: no property, `repr` or iterator."""
import argparse
import enum
import inspect
import sys
from types import FunctionType, MethodType, ModuleType, SimpleNamespace
from typing import Any, Callable, Optional, Protocol

from graphstep_recorder.files import is_interpreters

# JSON, as docs/recording-format.md defines it.
Description = Any

MOST_ITEMS = 4096
DEEPEST_CONTAINER = 6
LONGEST_TEXT = 1000
LARGEST_EXACT_INTEGER = 2**53

# The fields that the record of a cell, a layer, a loss or an optimizer gains, by `id`.
constructions: dict[int, dict[str, Any]] = {}


class Framework(Protocol):
    """What the trace must know of a framework's objects."""

    def owns(self, file: str) -> bool: ...

    def is_layer(self, value: object) -> bool: ...

    def describe(self, value: Any, keep_array: Callable[[Any], Description]) -> Optional[Description]:
        """For its tensors, weights, types and containers. None for anything else."""

    def attributes(self, layer: Any) -> dict[str, Any]: ...

    def weights_of(self, layer: Any) -> list[tuple[Any, bool]]:
        """Those of the layer and of the layers inside it, in the framework's order, and whether each is trainable."""

    def paths(self, layers: list[Any]) -> dict[int, str]:
        """The instance paths of these layers, by `id`."""


def unknown(reason: str) -> Description:
    return {"unknown": reason}


# Settings often hold passwords and access keys, and recordings get shared.
UNNAMED_TEXT = unknown("it is a text that the compiled code does not name, which a recording leaves out")


def describe_plain(value: Any) -> Optional[Description]:
    """None for a value that is not a number, a truth value or a text."""
    if issubclass(type(value), enum.Enum):
        return {"text": f"{type(value).__name__}.{value.name}"}
    if type(value) is bool:
        return value
    if issubclass(type(value), int):
        return int(value) if abs(value) <= LARGEST_EXACT_INTEGER else unknown("it is too large a number")
    if issubclass(type(value), float):
        return {"float": float.__repr__(value)}
    if issubclass(type(value), str):
        return value if len(value) <= LONGEST_TEXT else unknown(f"it is a text of over {LONGEST_TEXT} characters")
    return None


def label_of(value: Any) -> str:
    kind = type(value)
    if kind in (FunctionType, MethodType):
        return f"function {getattr(value, '__name__', '')}"
    if issubclass(kind, type):
        return f"class {value.__name__}"
    if issubclass(kind, ModuleType):
        return f"module {object.__getattribute__(value, '__dict__').get('__name__')}"
    if kind is range or (kind is slice and all(type(end) in (int, type(None)) for end in value.__reduce__()[1])):
        return repr(value)
    return kind.__name__


def is_code(value: object) -> bool:
    return issubclass(type(value), (type, ModuleType, property, staticmethod, classmethod)) or inspect.isroutine(value)


def is_users_class(kind: type, framework: Framework) -> bool:
    module = sys.modules.get(kind.__module__)
    file = module and object.__getattribute__(module, "__dict__").get("__file__")
    return isinstance(file, str) and not is_interpreters(file) and not framework.owns(file)


def has_attributes(value: object, framework: Framework) -> bool:
    """Whether it is a layer or holds settings, unlike a logger, a file or a data set of the framework's."""
    if framework.is_layer(value) or id(value) in constructions or issubclass(type(value), (SimpleNamespace, argparse.Namespace)):
        return True
    return not is_code(value) and is_users_class(type(value), framework)


def attributes_of(value: object, framework: Framework) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for kind in reversed(type(value).__mro__):
        for name, member in vars(kind).items() if is_users_class(kind, framework) else ():
            if inspect.ismemberdescriptor(member) and hasattr(value, name):
                found[name] = member.__get__(value)
            elif not is_code(member) and not hasattr(type(member), "__get__") and name != "_abc_impl":
                found[name] = member
    if framework.is_layer(value):
        found.update(framework.attributes(value))
    elif type(value).__dictoffset__:
        found.update(object.__getattribute__(value, "__dict__"))
    return {name: member for name, member in found.items() if isinstance(name, str) and not name.startswith("__")}


class Describer:
    def __init__(
        self, framework: Framework, refer: Callable[[object], Description], keep_array: Callable[[Any], Description]
    ) -> None:
        """`refer` stands in for an object whose attributes are written later."""
        self.framework = framework
        self.refer = refer
        self.keep_array = keep_array
        # The attributes and keys that the compiled code spells out.
        self.named: set[str] = set()

    def __call__(self, value: Any, depth: int = 0, keeps_text: bool = True) -> Description:
        if not keeps_text and type(value) is str:
            return UNNAMED_TEXT
        try:
            return self.describe(value, depth, keeps_text)
        except Exception as error:
            return unknown(f"reading it raised {type(error).__name__} in the recorder")

    def describe(self, value: Any, depth: int, keeps_text: bool) -> Description:
        if value is None:
            return None
        known = describe_plain(value)
        if known is None:
            known = self.framework.describe(value, self.keep_array)
        if known is not None:
            return known
        kind = type(value)
        if kind.__module__ == "numpy" and hasattr(value, "shape"):
            return self(value.item()) if kind.__name__ != "ndarray" else self.keep_array(value)
        if issubclass(kind, (tuple, list, dict)):
            return self.container(value, depth, keeps_text)
        return self.refer(value) if has_attributes(value, self.framework) else {"text": label_of(value)}

    def container(self, value: Any, depth: int, keeps_text: bool) -> Description:
        base: Any = next(kind for kind in (tuple, list, dict) if issubclass(type(value), kind))
        if depth >= DEEPEST_CONTAINER:
            return unknown("it lies too deep in lists or dictionaries")
        if base.__len__(value) > MOST_ITEMS:
            return unknown(f"it has more than {MOST_ITEMS} items")
        if base is dict:
            entries = [(key, item) for key, item in dict.items(value) if type(key) in (str, int)]
            return {"dict": [[str(key), self(item, depth + 1, key in self.named or (keeps_text and type(key) is int))] for key, item in entries]}
        items = {base.__name__: [self(item, depth + 1, keeps_text) for item in base.__iter__(value)]}
        fields = getattr(type(value), "_fields", None)
        return {**items, "fields": list(fields)} if fields else items
