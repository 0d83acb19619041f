"""What eager recording must know of a framework."""
from typing import Any, Callable, Hashable, Iterator, Optional, Protocol

from graphstep_recorder.trace.values import Framework


class Tensors(Framework, Protocol):
    def is_tensor(self, value: object) -> bool: ...

    def type_of(self, tensor: Any) -> tuple[str, list[int]]:
        """The name of its element type, as NumPy would write it, and its shape."""

    def elements(self, tensor: Any) -> Any:
        """An array, with bfloat16 as float32. None if it has no elements to read."""

    def identity(self, tensor: Any) -> tuple[Hashable, Optional[Hashable], object]:
        """A key for the tensor, one for its memory if that can be written to, and an object that keeps both from being reused."""

    def weight(self, tensor: Any) -> Optional[tuple[str, Any]]:
        """The name of the weight that it is or stands for, and that weight."""

    def on_gradient(self, tensor: Any, hook: Callable[[Any], Any]) -> Optional[Callable[[], None]]:
        """Has `hook` called with the tensor's gradient, if one is being taken. What it returns removes the hook."""


def leaves(value: Any) -> Iterator[Any]:
    """The items of nested tuples, lists and dictionaries."""
    if isinstance(value, (tuple, list, dict)):
        for item in value.values() if isinstance(value, dict) else value:
            yield from leaves(item)
    else:
        yield value


def with_leaves(value: Any, change: Callable[[Any], Any]) -> Any:
    """A container in which nothing changes stays the same object."""
    if not isinstance(value, (tuple, list, dict)):
        return change(value)
    items = list(value.values() if isinstance(value, dict) else value)
    changed = [with_leaves(item, change) for item in items]
    if all(new is old for new, old in zip(changed, items)):
        return value
    if isinstance(value, dict):
        return dict(zip(value, changed))
    return getattr(type(value), "_make", type(value))(changed)
